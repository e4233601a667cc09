"""Stan programs whose answers are known exactly."""

import numpy as np
import pytest
import xarray as xr
from scipy import stats

import tui_mcmc
from tui_mcmc.models.stan.compiled import Compiled
from tui_mcmc.models.stan.posterior import load_stan

MEAN = """
data { int N; vector[N] y; }
transformed data { real luck = normal_rng(0, 1); }
parameters { real mu; }
transformed parameters { matrix[2, 3] M = [[11, 12, 13], [21, 22, 23]] + mu; }
model { y ~ normal(mu, 1); }
generated quantities {
  vector[N] log_lik;
  real next = normal_rng(mu, 1), lucky = luck;
  for (n in 1:N) log_lik[n] = normal_lpdf(y[n] | mu, 1);
}
"""
Y = np.array([0.5, 1.0, 2.0, 4.5])


def near(result, name, mean, sd):
    """Within five Monte Carlo errors, for an ESS of 1,000."""
    found = result.estimates[name]
    return abs(found.mean - mean) < 0.16 * sd and abs(found.sd - sd) < 0.16 * sd


@pytest.fixture
def fit(saved):
    return lambda text, data=None, **options: tui_mcmc.fit(saved(text, "m.stan"), data, **options)


def test_every_block_reaches_the_result_and_its_files(fit, tmp_path):
    result = fit(MEAN, {"N": 4, "y": Y}, out=tmp_path / "m.nc")
    assert result.converged and result.names[:3] == ("mu", "M[1,1]", "M[1,2]")
    assert (
        near(result, "mu", 2, 0.5) and near(result, "M[2,1]", 23, 0.5) and near(result, "next", 2, 1.25**0.5)
    )
    assert result.draws["M"].shape[1:] == (2, 3)
    tree = xr.load_datatree(tmp_path / "m.nc")
    mu = tree.posterior.mu.values
    np.testing.assert_allclose(tree.posterior.M.sel(M_dim_0=1, M_dim_1=3), 13 + mu)
    np.testing.assert_allclose(tree.log_likelihood.log_lik, stats.norm.logpdf(Y, mu[..., None]))
    assert "log_lik" not in tree.posterior and "log_lik[4]" in result.to_columns()


def test_a_seed_gives_one_answer_on_any_number_of_cores(fit):
    one, two, other = (fit(MEAN, {"N": 4, "y": Y}, seed=s, jobs=j) for s, j in ((1, 1), (1, 2), (2, 1)))
    np.testing.assert_array_equal(one.values, two.values)
    assert one.draws["lucky"][0] != other.draws["lucky"][0]
    noise = one.draws["next"] - one.draws["mu"]
    assert len(np.unique(noise)) == len(noise)


def test_each_free_number_moves_the_value_that_it_is_named_for(saved):
    text = """
    parameters { array[2] matrix[2, 3] a; array[2, 2] vector[3] b; simplex[3] s; matrix<lower=0>[3, 2] c; }
    model { for (i in 1:2) to_vector(a[i]) ~ normal(i, [1, 2, 3, 4, 5, 6]'); to_vector(c) ~ gamma(3, 2); }
    """
    posterior = load_stan(saved(text, "m.stan"), None, 1)
    guesses = np.random.default_rng(1).normal(size=(300, len(posterior.free_names)))
    values = posterior.constrain(guesses)
    assert len(posterior.paired) == 30
    for place, free in posterior.paired.items():
        positive = posterior.names[place].startswith("c")
        np.testing.assert_allclose(
            values[:, place], np.exp(guesses[:, free]) if positive else guesses[:, free]
        )
    nudges = 1e-6 * np.eye(guesses.shape[1])
    slopes = (posterior.score(guesses[-1] + nudges) - posterior.score(guesses[-1] - nudges)) / 2e-6
    np.testing.assert_allclose(posterior.score_and_gradient(guesses)[1][-1], slopes, atol=1e-5)


def test_constrained_types_have_their_known_moments(fit):
    result = fit("""
    parameters { simplex[3] s; simplex[1] one; corr_matrix[2] R; unit_vector[3] u; vector[0] none; }
    model { s ~ dirichlet([2, 3, 5]'); R ~ lkj_corr(2); }
    """)
    assert result.converged
    assert near(result, "s[3]", 0.5, stats.beta(5, 5).std()) and near(result, "R[2,1]", 0, 0.2**0.5)
    assert near(result, "u[2]", 0, 3**-0.5) and (result.draws["one"] == 1).all()


def test_a_rejection_is_a_refused_proposal_and_is_noted_with_its_line(fit):
    result = fit('parameters { real a; }\nmodel {\n a ~ std_normal();\n if (a < -1)\n  reject("low: ", a); }')
    cut = stats.truncnorm(-1, np.inf)
    assert result.converged and result.draws["a"].min() > -1 and near(result, "a", cut.mean(), cut.std())
    assert any("m.stan, line 5: low: -" in note and "rejected" in note for note in result.notes)


def test_a_draw_whose_generated_quantities_fail_keeps_its_parameters(fit):
    result = fit("""parameters { real a; } transformed parameters { real b = 2 * a; }
    model { a ~ normal(1, 1); } generated quantities { real c = normal_rng(0, a); }""")
    assert near(result, "b", 2, 2)
    np.testing.assert_array_equal(np.isnan(result.draws["c"]), result.draws["a"] < 0)
    assert any("line 2: normal_rng" in note for note in result.notes)


def test_a_funnel_and_a_far_hill_come_out_right(fit):
    funnel = fit("parameters { real v; vector[5] x; } model { v ~ normal(0, 3); x ~ normal(0, exp(v / 2)); }")
    assert funnel.converged and near(funnel, "v", 0, 3)
    hills = fit("""parameters { real a; }
    model { target += log_mix(0.3, normal_lpdf(a | 0, 1), normal_lpdf(a | 30, 1)); }""")
    assert hills.converged and near(hills, "a", 21, (1 + 0.21 * 900) ** 0.5)


def test_a_solver_is_not_asked_about_the_wild_guesses_of_a_warm_up(fit, monkeypatch):
    asked, feel = [], Compiled.score_and_gradient
    monkeypatch.setattr(
        Compiled, "score_and_gradient", lambda *call: asked.append(call[1].max()) or feel(*call)
    )
    text = """
    functions { vector decay(real t, vector y, real rate) { return -rate * y; } }
    parameters { real<lower=0> rate; }
    model { rate ~ lognormal(0, 1); -1 ~ normal(log(ode_rk45(decay, [1]', 0, {1}, rate)[1, 1]), 0.01); }
    """
    result = fit(text, jobs=1)
    assert result.converged and near(result, "rate", 1, 0.01) and max(asked) < 8
