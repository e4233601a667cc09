"""Log densities for model files. The value comes first, then its parameters, and everything broadcasts.

A value outside the support scores -inf. An impossible parameter, such as a negative sd, scores NaN.
"""

from tui_mcmc.logpdf.compound import censored, mixture, truncated
from tui_mcmc.logpdf.continuous import (
    beta,
    cauchy,
    exponential,
    gamma,
    lognormal,
    normal,
    student_t,
    uniform,
    weibull,
)
from tui_mcmc.logpdf.counts import (
    bernoulli,
    bernoulli_logit,
    binomial,
    binomial_logit,
    negative_binomial,
    poisson,
)
from tui_mcmc.logpdf.vectors import (
    categorical,
    categorical_logit,
    dirichlet,
    lkj,
    multinomial,
    multivariate_normal,
    ordered_logistic,
)

__all__ = [
    "bernoulli",
    "bernoulli_logit",
    "beta",
    "binomial",
    "binomial_logit",
    "categorical",
    "categorical_logit",
    "cauchy",
    "censored",
    "dirichlet",
    "exponential",
    "gamma",
    "lkj",
    "lognormal",
    "mixture",
    "multinomial",
    "multivariate_normal",
    "negative_binomial",
    "normal",
    "ordered_logistic",
    "poisson",
    "student_t",
    "truncated",
    "uniform",
    "weibull",
]
