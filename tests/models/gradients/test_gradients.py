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
]
BY_DIFFERENCES = [
    "stats.norm.logpdf(y, mu, 1 + sd)",
    "np.array([mu[:, 0], sd[:, 0]]).T",
    "np.asarray(z) + z",
    "np.array([np.interp(m, [-9, 9], [0, 5]) for m in mu])",
    "special.logsumexp(z, axis=1, b=y[:3], keepdims=True)",
]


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
