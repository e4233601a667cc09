import numpy as np
import pytest
from scipy import stats

from tests.models.criticism.making import fit, table
from tui_mcmc import Between, InputError, Ordered, Positive, Real, model
from tui_mcmc.logpdf import normal

Y = table()["y"]


def test_a_funnel_of_priors_is_drawn_exactly():
    @model(effect=Real(3), spread=Positive(), share=Between(0, 4))
    def nested(effect, spread, share):
        yield normal(effect, share, spread)
        yield normal(spread, 0, 2)
        yield normal(Y, effect[:, [0]], 1)

    result = fit(nested, prior=True, ess=1000)
    draws = result.draws
    assert stats.kstest(draws["spread"], stats.halfnorm(scale=2).cdf).pvalue > 1e-4
    assert stats.kstest((draws["effect"][:, 1] - draws["share"]) / draws["spread"], "norm").pvalue > 1e-4
    assert result.criticism.checks[0].predicted.sd == pytest.approx(np.sqrt(4 + 16 / 12 + 1), rel=0.2)
    assert result.notes == ("The prior is flat for share, over its range.",)
    assert {"prior", "prior_predictive", "observed_data"} <= set(result.to_arviz().children)


def test_other_priors_are_walked_without_the_data():
    @model(cuts=Ordered(2))
    def rising(cuts):
        yield normal(cuts, 0, 1)
        yield normal(Y, cuts[:, [1]], 1)

    assert fit(rising, prior=True).estimates["cuts[1]"].mean == pytest.approx(np.pi**-0.5, abs=0.15)


def test_a_range_that_cuts_a_prior_unevenly_shapes_the_dial_above():
    @model(top=Real(), under=Positive())
    def cut(top, under):
        yield normal(top, 1, 1)
        yield normal(under, top, 1)
        yield normal(Y, under, 1)

    expected = stats.norm(1).expect(lambda x: x * stats.norm.cdf(x)) / stats.norm.cdf(2**-0.5)
    assert fit(cut, prior=True, ess=1500).estimates["top"].mean == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize(
    ("more", "words"),
    [
        (lambda a, b: normal(a), "the prior is flat for b, without end"),
        (lambda a, b: -np.square(Y - a - b).sum(axis=-1), "cannot tell whether this term is data"),
    ],
)
def test_priors_that_predict_nothing_or_hide_data_are_refused(more, words):
    @model(a=Real(), b=Real())
    def loose(a, b):
        yield normal(Y, a + b, 1)
        yield more(a, b)

    with pytest.raises(InputError, match=words):
        fit(loose, prior=True)
