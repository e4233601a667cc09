import numpy as np
import pytest

from tui_mcmc.draws.draws import Draws
from tui_mcmc.draws.quantities import Quantity, gather
from tui_mcmc.draws.store import Store


def test_a_quantity_comes_back_in_its_own_shape():
    rng = np.random.default_rng(0)
    arrays = {"mu": rng.normal(size=(4, 10)), "M": rng.normal(size=(4, 10, 2, 3))}
    draws = Draws.of(arrays)
    assert (len(draws), draws.walkers, draws.names[:3]) == (10, 4, ("mu", "M[0,0]", "M[0,1]"))
    assert all(np.array_equal(draws[name], arrays[name]) for name in arrays)
    assert np.array_equal(draws.pooled["M"], arrays["M"].reshape(40, 6))


@pytest.mark.parametrize(
    ("quantity", "coordinates"),
    [
        (Quantity("a"), {}),
        (Quantity("a", ("York", "Bath"), ("shop",)), {"shop": ["York", "Bath"]}),
        (Quantity("a", ("1,x", "1,y", "2,x", "2,y")), {"a_dim_0": [1, 2], "a_dim_1": ["x", "y"]}),
        (Quantity("a", ("Paris, TX", "Rome")), {"a_dim_0": ["Paris, TX", "Rome"]}),
        (Quantity("a", ("007", "7")), {"a_dim_0": ["007", "7"]}),
        (Quantity("a", ("x,x",), ("k", "k")), {"k": ["x"], "a_dim_1": ["x"]}),
    ],
)
def test_labels_make_dimensions(quantity, coordinates):
    assert quantity.coordinates == coordinates


def test_columns_are_gathered_row_by_row():
    quantities, order = gather(["M[1,1]", "M[2,1]", "mu", "M[1,2]", "M[2,2]", "mu[a]"])
    assert quantities == (Quantity("M", ("1,1", "1,2", "2,1", "2,2")), Quantity("mu"), Quantity("mu[a]"))
    assert order == [0, 3, 1, 4, 2, 5]


@pytest.mark.parametrize("batch", [1, 7, 500])
def test_a_full_store_thins_evenly_and_leaves_what_it_handed_out(batch):
    store, steps, seen = Store(most=16), np.arange(500), []
    for first in range(0, 500, batch):
        store.add({"step": steps[first : first + batch]})
        seen.append((store["step"], store["step"].copy()))
        assert np.array_equal(store["step"], steps[: store.steps : store.every])
    assert 8 < len(store) <= 16
    assert all(np.array_equal(*pair) for pair in seen)
