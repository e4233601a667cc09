"""Typed grounds, against Python's own arithmetic and against moments that are known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tui_mcmc.core.errors import InputError
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.scenarios.formula.arithmetic import LONGEST, Slip, read_formula
from tui_mcmc.scenarios.formula.ground import Formula

X, Y = np.array([0.7, -1.3]), np.array([2.1, 0.4])
EXPRESSIONS = st.recursive(
    st.sampled_from(["x", "y", "two"]),
    lambda inner: (
        st.builds("{} {} {}".format, inner, st.sampled_from(["+", "-", "*", "/", "**"]), inner)
        | st.builds(str.format, st.sampled_from(["({})", "-{}", "sin({})"]), inner)
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(EXPRESSIONS)
def test_it_reads_arithmetic_as_python_does(text):
    with np.errstate(all="ignore"):
        expected = np.fmax(eval(text, {"x": X, "y": Y, "two": np.full(2, 2.0), "sin": np.sin}), -np.inf)
    np.testing.assert_allclose(read_formula(text.replace("two", "2"))(X, Y), expected, rtol=1e-9)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.text("xy e2.+-*/^(),²[é_", max_size=12))
def test_any_text_is_read_or_has_its_slip_pointed_out(text):
    try:
        scores = read_formula(text)(X, Y)
    except Slip as slip:
        assert 0 <= slip.start <= slip.stop <= len(text)
    else:
        assert scores.shape == (2,) and not np.isnan(scores).any()


def test_it_reads_what_a_page_prints():
    np.testing.assert_allclose(read_formula("−2x² − 3(y + 1) × x^2")(X, Y), -2 * X**2 - 3 * (Y + 1) * X**2)


@pytest.mark.parametrize(
    ("text", "marked", "said"),
    [
        ("-x^2 - exq(y)", "exq", "Did you mean exp"),
        ("-xy", "xy", r"write x\*y"),
        ("-(x^2 + y^2", "", "still open"),
        ("x + * y", "*", "before this"),
        ("x) + 1", ")", r"no \("),
        ("0,5 * x", ",", "use a point"),
        ("print(x)", "print", "There is no"),
        ("x.real", ".", "not arithmetic"),
    ],
)
def test_a_slip_is_pointed_out(text, marked, said):
    with pytest.raises(Slip, match=said) as caught:
        read_formula(text)
    assert text[caught.value.start : caught.value.stop] == marked


def test_the_deepest_formula_is_read_and_a_longer_one_is_refused():
    assert read_formula("-" * (LONGEST - 1) + "x")(X, Y).tolist() == (-X).tolist()
    with pytest.raises(Slip, match="come next"):
        read_formula("(" * LONGEST)
    with pytest.raises(Slip, match="limit"):
        read_formula("(" * 10**7)


@pytest.mark.parametrize(
    "text",
    ["0", "-x^2", "x^2 + y^2", "-(x - 2y)^2", "-(y - x^2)^2", "-log(1 + x^2 + y^2)", "9**9**9**9",
     "-log(x^2 + y^2) - x^2 - y^2"],
)  # fmt: skip
def test_endless_mass_is_refused(text):
    with pytest.raises(InputError, match="no finite mass"):
        Formula(text)


@pytest.mark.parametrize(
    ("text", "means", "sds"),
    [
        ("-(x - 1000)^2 * 50 - (y + 5)^2 / 2e4", (1000, -5), (0.1, 100)),
        ("log(x) - x - abs(y)", (2, 0), (2**0.5, 2**0.5)),  # a gamma and a Laplace
        ("0 * sqrt(1 - x^2 - y^2)", (0, 0), (0.5, 0.5)),  # a disc
        ("-(1 - x)^2 - 100(y - x^2)^2", (1, 1.5), (0.5**0.5, 2.505**0.5)),
    ],
)
def test_the_exact_answer_has_the_known_moments(text, means, sds):
    ground = Formula(text)
    for name, mean, sd in zip("xy", means, sds, strict=True):
        points = exact(ground).quantities[name]
        assert (points.mean(), points.std()) == pytest.approx((mean, sd), abs=sd / 50)
    assert np.isfinite(ground.target.score(ground.starts(32, np.random.default_rng(0)))).all()
