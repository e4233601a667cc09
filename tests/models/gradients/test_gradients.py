import numpy as np
import pytest
from scipy import special

from tests.models.files import with_body, written
from tui_mcmc.models.fitting.preparing import prepare
from tui_mcmc.models.gradients.choice import agrees
from tui_mcmc.models.gradients.recording import record
from tui_mcmc.models.gradients.replaying import as_recorded
from tui_mcmc.models.language.loading import load

RECORDED = [
    "z @ X.T",
    "np.dot(z, X.T) + z.dot(X.T)",
    "(X @ z.T).T",
    "np.einsum('wk,nk->wn', z, X)",
    "(z[:, None, :] * X).sum(axis=-1)",
    "z[:, [0, 2, 2, 1, 0]]",
    "z[..., y[:3] > 1]",
    "np.take(z, [1, 1, 0], axis=1)",
    "np.repeat(z, [2, 1, 2], axis=-1) + np.tile(mu, (1, 5))",
    "np.where(y > 1, mu, sd)",
    "np.where(z > 0, z, 0.1 * z) + (z > 0) * z",
    "np.cumsum(z, axis=-1) + np.flip(z, axis=1)",
    "np.cumprod(np.exp(z / 5), axis=1)",
    "np.concatenate([mu, z, np.ones_like(mu)], axis=1)",
    "np.hstack([mu, z]) + np.column_stack([z, sd])",
    "np.stack([mu[:, 0], sd[:, 0]], axis=-1)",
    "np.clip(z, -1, 1) + np.maximum(z, 0) + abs(z)",
    "np.diff(z, axis=1)",
    "z - z.mean(axis=-1, keepdims=True) + np.std(z, axis=1)[:, None] + z.max(axis=1, keepdims=True)",
    "sd**y + y**mu + np.sqrt(sd) + 1 / sd",
    "np.logaddexp(mu, z) + np.tanh(z) + np.expm1(-sd)",
    "special.expit(z) + special.gammaln(sd) + special.log_ndtr(z) + special.erf(z) + special.betaln(sd, 2)",
    "np.linalg.solve(np.eye(3) + sd[:, :, None], z[:, :, None])[..., 0]",
    "np.linalg.slogdet(np.eye(3) + sd[:, :, None])[1][:, None]",
    "multivariate_normal(z, mu, np.eye(3) + sd[:, :, None])[:, None]",
    "np.linalg.norm(z, axis=1)[:, None]",
    "z.reshape(len(z), -1).copy() + z.astype(float)",
    "sum(z[:, k : k + 1] * X[:, k] for k in range(3))",
    "student_t(y, 1 + sd, mu, sd) + gamma(y, sd, 2) + weibull(y, 1 + sd / 9, 2) + beta(y / 3, sd, 2)",
    "negative_binomial(X[0], np.exp(z), sd) + binomial_logit(X[0], 5, z) + bernoulli(1, special.expit(z))",
    "special.logsumexp(z, axis=1, keepdims=True) + special.logsumexp(y)",
    "special.logsumexp([mu, 2 * sd], axis=0) + np.logaddexp.reduce(z, axis=-1)[:, None]",
    "special.softmax(z, axis=1) + special.log_softmax(z, axis=-1)",
    "special.logsumexp(z, axis=1, b=y[:3], keepdims=True)",
    "special.logsumexp(z, 1, special.softmax(z, axis=1))[:, None]",
    "np.interp(z, [-9, 0, 0.5, 1], [0, 5, 2, 3])",
    "np.array([np.interp(y, [0, 1, 3], row) for row in z])",
    "np.polyval([1, -2, 0.5], z)",
    "np.polyval([mu, sd, mu], y) + np.polynomial.polynomial.polyval(mu, [1, 2])",
    "np.sort(z, axis=1) * y[:3]",
    "np.take_along_axis(z, np.argsort(-z, axis=1), 1) * y[:3]",
    "z[np.arange(len(z)), z.argmax(axis=1)][:, None]",
    "np.median(z, axis=1, keepdims=True) + np.quantile(z, 0.3, axis=1)[:, None]",
    "np.average(z, axis=1, weights=y[:3], keepdims=True) + np.average(z, axis=-1)[:, None]",
    "np.average(z, axis=1, weights=np.exp(z))[:, None]",
    "np.nansum(z * [1, np.nan, 2] / sd, axis=1, keepdims=True)",
    "np.nanmean((z - [1, np.nan, 2]) ** 2, axis=1)[:, None]",
    "np.asarray(z) + np.array(mu, dtype=float) + np.atleast_2d(sd)",
    "np.array([mu[:, 0], sd[:, 0]]).T",
    "np.sum([mu, 2 * sd], axis=0) + np.mean([mu, sd], axis=0) + np.full((len(mu), 2), mu)",
    "np.linalg.norm(z, axis=1, keepdims=True) + np.linalg.norm(z, 1, axis=1)[:, None]",
    "special.erfc(z) + special.digamma(sd) + special.gamma(1 + special.expit(z)) + special.psi(sd)",
    "special.i0e(sd) + special.kv(1.5, 1 + sd) + special.xlog1py(2, sd) + special.erfcx(sd)",
    "special.gammainc(sd, y) + special.betainc(sd, 2, special.expit(mu)) + special.stdtr(sd, mu)",
    "special.ndtri(special.expit(z)) + special.erfinv(np.tanh(mu / 3))",
    "np.where(z > 0, np.sqrt(z), 0)",
    "np.where(z > 0, sd * z * np.log(z), z) + np.where(mu < 0, 0, mu**1.5)",
    "np.where(np.isnan([1, np.nan]), 0, normal([1, np.nan], mu, 1 + sd))",
    "np.select([z < 0, z < 1], [z, np.sqrt(z)], 1)",
    "np.clip(z, -sd, sd) + z.clip(min=0) + np.fmax(z, mu)",
    "np.cbrt(sd) + np.hypot(mu, z) + np.arctan2(z, sd) + np.float_power(sd, 2) + np.sign(z) * z",
    "np.cumprod(z, axis=1) + np.prod(z, axis=1, keepdims=True)",
    "np.diff(z, axis=1, prepend=0) + np.roll(z, 1, axis=1)",
    "np.pad(z, ((0, 0), (1, 0))) + np.append(z, mu, axis=1)",
    "np.trapezoid(z**2, y[:3])[:, None] + np.ptp(z, axis=1, keepdims=True)",
    "np.stack([np.convolve(row, [0.5, 0.3], 'same') for row in z])",
    "np.insert(z, 0, 0, axis=1) + np.c_[z, mu] + np.dstack([mu, sd]).sum(axis=-1)",
    "np.choose([0, 1, 0], [z, 2 * z]) + np.broadcast_arrays(mu, z)[0]",
    "np.percentile(z, 20, axis=1)[:, None]",
    "np.linspace(mu[:, 0], sd[:, 0], 5, axis=1) + np.linalg.multi_dot([z, np.eye(3), X.T])",
    "np.linalg.eigvalsh(np.diag(y[:3]) + sd[:, :, None])",
    "np.linalg.matrix_power(X[:3] * mu[..., None], 2)[:, 0]",
    "special.polygamma(1, 1 + sd) + special.comb(5 + sd, 2)",
    "np.array([[stats.multivariate_normal.logpdf(row, y[:3], 1 + s)] for row, s in zip(z, sd[:, 0])])",
    "np.add.reduce(z, axis=1)[:, None] + np.add.accumulate(z, axis=1)",
    "np.maximum.reduce(z, axis=1)[:, None]",
    "np.subtract.outer(mu[:, 0], y) + np.outer(sd, y) + np.inner(z, X)",
    "np.vecdot(z, y[:3])[:, None] + np.var(z, axis=1, keepdims=True)",
    "np.tensordot(z, X, axes=(1, 1)) + np.einsum('ak,nk', z, X)",
    "np.vstack([mu.T, sd.T]).T + np.split(z, [2], axis=1)[0]",
    "np.trace(z[:, None] * z[:, None].mT, axis1=1, axis2=2)[:, None]",
    "np.tril(z[:, None] * z[:, :, None]).sum(axis=1)",
    "np.linalg.cholesky(np.eye(3) + sd[:, :, None])[:, 2] + np.linalg.inv(np.eye(3) + sd[:, :, None])[:, 0]",
    "np.linalg.det(np.eye(3) + sd[:, :, None])[:, None]",
    "np.stack([linalg.cho_solve(linalg.cho_factor(np.eye(3) + s), row) for s, row in zip(sd, z)])",
    "np.stack([linalg.solve_triangular(np.eye(3) + s, row, lower=True) for s, row in zip(sd, z)])",
    "np.array([[math.exp(m) + math.log(s) + math.lgamma(s)] for m, s in zip(mu[:, 0], sd[:, 0])])",
    "stats.norm.logpdf(y, mu, 1 + sd) + stats.norm(mu, scale=2).cdf(y)",
    "stats.t.logpdf(y, df=1 + sd, loc=mu) + stats.gamma(sd, scale=2).logpdf(y)",
    "stats.poisson.logpmf(X[0], np.exp(z))",
    "truncated(y, normal, mu, 1 + sd, low=0, high=[3, 3, 3, np.inf, np.inf])",
    "truncated(y, student_t, 1 + sd, mu, 2, low=0) + censored(y, gamma, sd, 1, floor=0.5, ceiling=2)",
    "truncated(X[0] + 1, negative_binomial, sd, 2, low=1) + censored(X[0], poisson, sd, ceiling=2)",
    "censored(y, truncated, weibull, 0.5 + sd / 9, np.exp(mu), low=[0, 0, 1, 1, 0], right=y > 1)",
    "censored(y, truncated, lognormal, mu, 1 + sd, low=[0, 0, 1, 1, 0], right=y > 1)",
    "censored(X[0], weibull, 1 + sd / 9, 2 + sd, until=[1, 1, np.inf])",
    "mixture(y, special.softmax(z, axis=1), normal, z, 1 + sd)",
    "mixture(X[0], [special.expit(mu), special.expit(-mu)], (poisson, 0), (poisson, sd))",
    "ordered_logistic(X[0], z, np.hstack([mu, mu + sd])) + categorical_logit(X[0], z)",
    "categorical(X[0], special.softmax(z[:, None] * X[:3], axis=-1))",
    "multinomial(X, special.softmax(z, axis=1)) + dirichlet([0.2, 0.3, 0.5], np.exp(z))[:, None]",
]
BY_DIFFERENCES = ["np.vectorize(math.sin)(z)", "X.dot(z.T).T"]


@pytest.mark.parametrize("idiom", RECORDED + BY_DIFFERENCES)
def test_numpy_as_people_write_it_gets_the_right_gradient(tmp_path, idiom):
    rng = np.random.default_rng(1)
    prepared = prepare(load(with_body(tmp_path, f"yield normal(0.5, {idiom}, 3)")), rng)
    assert prepared.gradient.recorded == (idiom in RECORDED)
    guesses, score = rng.normal(size=(5, 5)), prepared.target.score
    slopes = [(score(guesses + nudge) - score(guesses - nudge)) / 2e-6 for nudge in 1e-6 * np.eye(5)]
    np.testing.assert_allclose(prepared.target.gradient(guesses), np.transpose(slopes), rtol=1e-4, atol=1e-5)


def test_a_gradient_that_autograd_gets_wrong_is_not_used(tmp_path):
    body = "alias = mu\nalias += z[:, :1]\nyield normal(y, mu, sd)"  # in NumPy this changes mu as well
    prepared = prepare(load(with_body(tmp_path, body)), np.random.default_rng(0))
    assert prepared.gradient.how == "gradients by finite differences"


def test_a_file_for_emcee_is_recorded_through_its_branches(tmp_path):
    text = """
        start = [1.0, 2.0]
        def log_prob(theta):
            level, spread = theta
            if spread <= 0 or not np.isfinite(level):
                return -np.inf
            return -0.5 * np.sum(((y - level) / spread) ** 2) - len(y) * np.log(spread)
    """
    prepared = prepare(load(written(tmp_path, text)), np.random.default_rng(0))
    assert prepared.gradient.recorded
    assert prepared.target.gradient(np.array([[0.0, 1.0]]))[0] == pytest.approx([6.5, 10.69 - 5])
    assert prepared.target.score(np.array([[0.0, -1.0]])) == -np.inf


@pytest.mark.parametrize(
    "score",
    [
        "-np.floor(t[0]) ** 2",
        "np.floor(20 * t[0]) - t[0] ** 2",
        "-t[0] ** 2 + 0.01 * np.sin(1e13 * float(t[0]))",
    ],
)
def test_rough_ground_gets_no_gradient(tmp_path, score):
    path = written(tmp_path, f"start = [0.5]\ndef log_prob(t):\n    return {score}")
    assert prepare(load(path), np.random.default_rng(0)).target.gradient is None


@pytest.mark.parametrize("dials", [2, 200])
def test_the_check_sees_one_wrong_dial(dials):
    rng = np.random.default_rng(dials)
    guesses = rng.uniform(1, 2, (4, dials))

    def score(x):
        return -0.5 * (x**2).sum(axis=1)

    assert agrees(-guesses, score, guesses, rng)
    assert not agrees(-guesses * np.append(1.1, np.ones(dials - 1)), score, guesses, rng)


def test_a_replay_skips_what_the_result_does_not_need():
    calls = []
    noisy = np.frompyfunc(lambda x: calls.append(x) or x, 1, 1)

    def function(x):
        noisy(x)
        return np.exp(1 * x + 0) / np.arange(1, 4)

    replay = as_recorded(record(function, np.zeros(3), longest=99))
    calls.clear()
    assert replay(np.log([2.0, 4.0, 9.0])) == pytest.approx([2, 2, 3])
    assert not calls


def test_a_spline_and_a_neighbouring_file_are_followed(tmp_path):
    (tmp_path / "my_helpers.py").write_text("import numpy as np\ndef twice(x):\n    return 2 * np.asarray(x)")
    text = """
        import my_helpers
        from scipy.interpolate import CubicSpline
        spline, prior = CubicSpline([-9, -1, 1, 9], [-9, 0, 1, 9]), stats.t(5, scale=2)
        start = [0.0]
        def log_prob(theta):
            from scipy.special import softmax
            return prior.logpdf(spline(my_helpers.twice(theta))).sum() + softmax([theta[0], 0])[0]
    """
    assert prepare(load(written(tmp_path, text)), np.random.default_rng(0)).gradient.recorded


def test_logsumexp_is_followed_under_any_name_and_left_as_it_was(tmp_path):
    text = """
        from scipy.special import logsumexp as total
        @model(z=Real(2))
        def mixed(z):
            yield normal(z)
            yield total(normal(y[:, None], z[:, None]), axis=-1)
    """
    before, posterior = special.logsumexp, load(written(tmp_path, text))
    assert prepare(posterior, np.random.default_rng(0)).gradient.recorded
    assert posterior.scope["total"] is special.logsumexp is before
