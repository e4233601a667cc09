"""Densities whose value or parameter is a vector or a matrix, which lies along the last axes."""

import numpy as np

from tui_mcmc.logpdf.arithmetic import (
    LOG_ROOT_TAU,
    log_gamma,
    log_one_less_exp,
    log_one_plus_exp,
    not_a_count,
    plain,
    special,
    times_log,
    unless,
)
from tui_mcmc.logpdf.continuous import normal
from tui_mcmc.logpdf.family import Values, family

Size = tuple[int, ...]
_ROUNDED = 1e-6  # how far shares may be from summing to 1
_FAR = 1e30  # a cut point beyond every score; infinity would make NaN of the gradient


def for_each_row(vectors: Values, axes: int) -> Values:
    """A vector for each walker, (walkers, k), serves every row of scores that have this many axes."""
    return vectors[:, *[None] * (axes - 1)] if vectors.ndim == 2 and axes > 1 else vectors


def _picked(vectors: Values, k: Values) -> Values:
    """Each row's own element. A category that does not exist picks the first, for the caller to refuse."""
    k = np.where(_no_category(k, vectors.shape[-1]) | np.isnan(k), 0, k).astype(int)
    if vectors.ndim <= 2:
        return vectors[..., k]
    return vectors[:, *np.indices(vectors.shape[1:-1], sparse=True), k]


def _no_category(k: Values, categories: int) -> Values:
    return not_a_count(k) | (k >= categories)


def _not_shares(shares: Values) -> Values:
    return ~((shares >= 0).all(axis=-1) & (abs(shares.sum(axis=-1) - 1) < _ROUNDED))


def only_shares(shares: Values) -> Values:
    """NaN in place of each vector that is not made of shares that sum to 1."""
    return unless(shares, impossible=_not_shares(shares)[..., None])


def _draw_category(rng: np.random.Generator, size: Size, chances: Values) -> Values:
    cuts = np.cumsum(for_each_row(chances, len(size)), axis=-1)[..., :-1]
    return (rng.random((*size, 1)) >= cuts).sum(axis=-1)


@family(draw=_draw_category, discrete=True)
def categorical(k: Values, chances: Values) -> Values:
    """k counts from 0. The chances are (walkers, categories), or (walkers, rows, categories)."""
    chances = only_shares(chances)
    score = _picked(np.log(chances), k) if chances.ndim <= 2 else np.log(_picked(chances, k))
    return unless(score, _no_category(k, chances.shape[-1]), np.isnan(k))


@family(
    draw=lambda rng, size, log_odds: _draw_category(rng, size, special().softmax(log_odds, axis=-1)),
    discrete=True,
)
def categorical_logit(k: Values, log_odds: Values) -> Values:
    """The chances are the softmax of the log odds."""
    score = _picked(log_odds - np.logaddexp.reduce(log_odds, axis=-1, keepdims=True), k)
    return unless(score, _no_category(k, log_odds.shape[-1]), np.isnan(k))


@family(
    draw=lambda rng, size, score, cuts: (
        rng.logistic(score, 1, size)[..., None] > for_each_row(cuts, len(size))
    ).sum(axis=-1),
    discrete=True,
)
def ordered_logistic(k: Values, score: Values, cuts: Values) -> Values:
    """k is how many of the cuts lie below the score plus logistic noise."""
    far = np.full((*cuts.shape[:-1], 1), _FAR)
    lows, highs = np.concatenate([-far, cuts], axis=-1), np.concatenate([cuts, far], axis=-1)
    widths = unless(log_one_less_exp(lows - highs), impossible=~(lows <= highs).all(axis=-1, keepdims=True))
    rows = k if k.ndim or cuts.ndim == 1 else k[None]
    low, high, width = (_picked(each, rows) for each in (lows, highs, widths))
    log_chance = width - log_one_plus_exp(low - score) - log_one_plus_exp(score - high)
    return unless(log_chance, _no_category(k, lows.shape[-1]), np.isnan(k))


def _draw_counts(rng: np.random.Generator, size: Size, chances: Values, *, total: Values) -> Values:
    """How many are drawn is part of the value, not a parameter, so it must be given as well."""
    return rng.multinomial(total.astype(int), for_each_row(chances, len(size)), size)


@family(draw=_draw_counts, discrete=True)
def multinomial(counts: Values, chances: Values) -> Values:
    """One score for the last axis of counts, which may have a row for each experiment."""
    chances = for_each_row(only_shares(chances), counts.ndim)
    ways = log_gamma(counts.sum(axis=-1) + 1) - log_gamma(counts + 1).sum(axis=-1)
    return unless(ways + times_log(counts, chances).sum(axis=-1), not_a_count(counts).any(axis=-1))


def _draw_shares(rng: np.random.Generator, size: Size, concentration: Values) -> Values:
    """In logs, since gammas of a small shape all round to 0."""
    size = (*size, concentration.shape[-1])
    logs = np.log(rng.gamma(concentration + 1, 1, size)) - rng.exponential(1, size) / concentration
    return special().softmax(logs, axis=-1)


@family(draw=_draw_shares)
def dirichlet(x: Values, concentration: Values) -> Values:
    """One score for the last axis of x. One concentration serves for all the shares."""
    concentration = concentration + np.zeros(x.shape[-1])
    height = log_gamma(concentration.sum(axis=-1)) - log_gamma(concentration).sum(axis=-1)
    score = height + times_log(concentration - 1, x).sum(axis=-1)
    return unless(score, _not_shares(x) & ~np.isnan(x).any(axis=-1), ~(concentration > 0).all(axis=-1))


def root_or_nan(covariance: Values) -> Values:
    """Cholesky's, or NaN for each matrix that is not positive definite."""
    try:
        return np.linalg.cholesky(covariance)
    except np.linalg.LinAlgError:
        if covariance.ndim < 2 or covariance.shape[-1] != covariance.shape[-2]:
            raise
    if covariance.ndim > 2:
        return np.stack([root_or_nan(each) for each in covariance])
    return np.full(covariance.shape, np.nan)


def _diagonal(matrix: Values) -> Values:
    places = np.arange(matrix.shape[-1])
    return matrix[..., places, places]


def _through_the_inverse(deviation: Values, covariance: Values) -> Values:
    """The same score, whose gradient takes one inverse where that of Cholesky's root takes four solves."""
    rows = deviation.ndim == covariance.ndim == 3
    columns = np.swapaxes(deviation, 1, 2) if rows else deviation[..., None]
    squares = (columns * np.linalg.solve(covariance, columns)).sum(axis=-2)
    score = (
        -0.5 * (squares + np.linalg.slogdet(covariance)[1][..., None]) - covariance.shape[-1] * LOG_ROOT_TAU
    )
    return score if rows else score[..., 0]


def _draw_vectors(rng: np.random.Generator, size: Size, mean: Values, covariance: Values) -> Values:
    root, noise = root_or_nan(covariance), rng.standard_normal((*size, covariance.shape[-1]))
    return mean + (noise @ root.mT if noise.ndim == root.ndim == 3 else (root @ noise[..., None])[..., 0])


@family(draw=_draw_vectors)
def multivariate_normal(x: Values, mean: Values, covariance: Values) -> Values:
    """One score for the last axis of x. The covariance is (n, n), or (walkers, n, n).

    For a table of rows, give x - mean the shape (walkers, rows, n).
    """
    if not plain(covariance):
        return _through_the_inverse(x - mean, covariance)
    root, deviation = root_or_nan(covariance), x - mean
    log_root = np.log(_diagonal(root))
    if root.ndim == 2 and deviation.ndim > 1:  # one solve serves every row, and not one each
        whitened = np.linalg.solve(root, deviation.reshape(-1, deviation.shape[-1]).T).T.reshape(
            deviation.shape
        )
        return np.sum(normal(whitened) - log_root, axis=-1)
    if deviation.ndim == root.ndim == 3:
        whitened = np.swapaxes(np.linalg.solve(root, np.swapaxes(deviation, 1, 2)), 1, 2)
        return np.sum(normal(whitened) - log_root[:, None], axis=-1)
    return np.sum(normal(np.linalg.solve(root, deviation[..., None])[..., 0]) - log_root, axis=-1)


def _draw_correlations(rng: np.random.Generator, size: Size, eta: Values, *, k: Values) -> Values:
    """A Wishart matrix by Bartlett's triangle, scaled to a diagonal of ones. It has k rows."""
    k, eta = int(k), np.reshape(eta, np.shape(eta)[: len(size)])[..., None]
    diagonal = np.sqrt(rng.chisquare(k + 2 * eta - 1 - np.arange(k), (*size, k)))
    rows = np.tril(rng.standard_normal((*size, k, k)), -1) + np.eye(k) * diagonal[..., None]
    rows /= np.linalg.norm(rows, axis=-1, keepdims=True)
    return rows @ rows.mT


@family(draw=_draw_correlations)
def lkj(x: Values, eta: Values) -> Values:
    """One score for a correlation matrix. An eta of 1 is flat, and more favours weak correlations.

    Lewandowski, Kurowicka and Joe (2009), whose equation 16 is the volume.
    """
    eta = eta[:, 0] if eta.ndim == 2 and x.ndim == 3 else eta
    pairs = np.arange(1, x.shape[-1])
    shape = eta[..., None] + (pairs - 1) / 2
    volume = pairs * ((2 * shape - 1) * np.log(2) + special().betaln(shape, shape))
    if plain(x):
        log_determinant = 2 * np.log(_diagonal(root_or_nan(x))).sum(axis=-1)
        uneven = (abs(x - x.mT) + abs(_diagonal(x) - 1)[..., None]).max(axis=(-2, -1))
        outside = np.isnan(log_determinant) | (uneven > _ROUNDED)
    else:  # which has the quicker gradient
        log_determinant, outside = np.linalg.slogdet(x)[1], np.False_
    return unless((eta - 1) * log_determinant - volume.sum(axis=-1), outside, ~(eta > 0))
