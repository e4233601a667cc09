import numpy as np
import pytest

from tui_mcmc.core.errors import InputError
from tui_mcmc.tables.layouts.columns import read_columns

TEXT = """pump,failures,hours,running,fitted,load
b,5,94.3,yes,2026-06-02,1
a,1,,no,2026-06-01,heavy
c,0,3,no,2026-06-03,2
"""


def test_each_column_has_its_own_type_and_the_order_of_the_file(saved):
    columns = read_columns(saved(TEXT))
    assert [columns[name].dtype.kind for name in list(columns)[:5]] == list("UifiM")
    assert columns["pump"].tolist() == ["b", "a", "c"]
    assert columns["running"].tolist() == [1, 0, 0]
    np.testing.assert_array_equal(columns["hours"], [94.3, np.nan, 3])


def test_faults_wait_until_the_column_is_used(saved):
    columns = read_columns(saved(TEXT))
    assert columns.get("absent", 7) == 7
    with pytest.raises(InputError, match=r'line 3.*"heavy" is not a number'):
        columns["load"]
    with pytest.raises(InputError, match=r'no column "hour".*"hours"'):
        columns["hour"]
