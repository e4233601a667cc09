import numpy as np
import pytest
from scipy.special import ndtr, ndtri

from tui_mcmc.core.normal import normal_quantile, share_below


def test_both_ways_match_scipy_far_into_the_tails():
    sds = np.random.default_rng(0).uniform(-1, 1, 5000) ** 3 * 36
    assert share_below(sds) == pytest.approx(ndtr(sds), rel=1e-6, abs=0)
    shares = ndtr(sds[sds < 5])
    assert normal_quantile(shares) == pytest.approx(ndtri(shares), abs=1e-6)
    assert np.isnan(share_below(np.nan)) and np.isnan(normal_quantile(np.nan))
