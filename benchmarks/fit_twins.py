"""The models of fit_models/ again, for PyMC and NumPyro, which differ only in their spelling.

Each takes `draw(name, density, *parameters, size=, seen=)`, the library's NumPy, and the data.
"""


def line(draw, np, d):
    mean = draw("level", "Normal", 0, 10) + draw("slope", "Normal", 0, 10) * d.x
    draw("y", "Normal", mean, draw("spread", "HalfNormal", 5), seen=d.y)


def schools(draw, np, d):
    effect = draw("variety", "HalfNormal", 5) * draw("z", "Normal", 0, 1, size=8)
    draw("y", "Normal", draw("typical", "Normal", 0, 5) + effect, d.sd, seen=d.y)


def logistic(draw, np, d):
    draw("y", "BernoulliLogits", d.x @ draw("b", "Normal", 0, 2, size=d.K), seen=d.y)


rows = logistic


def fleet(draw, np, d):
    effect = draw("variety", "HalfNormal", 1) * draw("z", "Normal", 0, 1, size=d.N)
    draw("y", "Poisson", np.exp(draw("typical", "Normal", 0, 3) + effect) * d.x, seen=d.y)


def slopes(draw, np, d):
    mean, variety = draw("mean", "Normal", 0, 5, size=2), draw("variety", "HalfNormal", 1, size=2)
    level = mean[0] + variety[0] * draw("u", "Normal", 0, 1, size=d.G)
    slope = mean[1] + variety[1] * draw("v", "Normal", 0, 1, size=d.G)
    draw("y", "Normal", level[d.g] + slope[d.g] * d.x, draw("noise", "HalfNormal", 2), seen=d.y)


def volatility(draw, np, d):
    wander = draw("drift", "HalfNormal", 0.3) * np.cumsum(draw("z", "Normal", 0, 1, size=d.N))
    draw("y", "Normal", 0, np.exp(draw("first", "Normal", 0, 5) + wander), seen=d.y)


def items(draw, np, d):
    ability = draw("spread", "HalfNormal", 2) * draw("z", "Normal", 0, 1, size=d.P)
    draw("y", "BernoulliLogits", ability[:, None] - draw("difficulty", "Normal", 0, 2, size=d.Q), seen=d.y)


def process(draw, np, d):
    near = np.exp(-0.5 * (d.x[:, None] - d.x) ** 2 / draw("length", "LogNormal", 1, 0.7) ** 2)
    height, noise = draw("height", "HalfNormal", 3), draw("noise", "HalfNormal", 2)
    draw("y", "MultivariateNormal", np.zeros(d.N), height**2 * near + noise**2 * np.eye(d.N), seen=d.y)


def counts(draw, np, d):
    variety = draw("variety", "HalfNormal", 1, size=2)
    shop, month = draw("u", "Normal", 0, 1, size=d.G), draw("v", "Normal", 0, 1, size=d.H)
    fixed = draw("level", "Normal", 0, 3) + draw("slope", "Normal", 0, 1) * d.x
    mean = np.exp(fixed + variety[0] * shop[d.g] + variety[1] * month[d.h])
    draw("y", "NegativeBinomial2", mean, draw("shape", "LogNormal", 1, 1), seen=d.y)


def mixture(draw, np, d):
    low, gap = draw("low", "Normal", -1, 1), draw("gap", "LogNormal", 1, 0.5)
    sd, share = draw("sd", "LogNormal", 0, 0.5, size=2), draw("share", "Uniform", 0, 1)
    first = np.log(share / sd[0]) - 0.5 * ((d.y - low) / sd[0]) ** 2
    second = np.log((1 - share) / sd[1]) - 0.5 * ((d.y - low - gap) / sd[1]) ** 2
    draw("y", "factor", np.logaddexp(first, second).sum())


def robust(draw, np, d):
    centre = draw("level", "Normal", 0, 10) + d.x @ draw("b", "Normal", 0, 3, size=d.K)
    draw("y", "StudentT", draw("df", "LogNormal", 2, 1), centre, draw("scale", "HalfNormal", 2), seen=d.y)


def level(draw, np, d):
    state, drift = draw("state", "Flat", size=d.N), draw("drift", "LogNormal", -1, 0.7)
    moves = (((state[1:] - state[:-1]) / drift) ** 2).sum() + (state[0] / 5) ** 2
    draw("moves", "factor", -0.5 * moves - (d.N - 1) * np.log(drift))
    draw("y", "Normal", state, draw("noise", "LogNormal", 0, 0.7), seen=d.y)


def curve(draw, np, d):
    short = (draw("half", "LogNormal", 0, 2) / d.x) ** draw("steepness", "LogNormal", 0, 1)
    mean = draw("base", "Normal", 0, 5) + draw("rise", "HalfNormal", 10) / (1 + short)
    draw("y", "Normal", mean, draw("noise", "HalfNormal", 2), seen=d.y)


def in_pymc(name, data):
    import pymc as pm
    import pytensor.tensor as pt

    spelt = {
        "BernoulliLogits": lambda name, odds, **rest: pm.Bernoulli(name, logit_p=odds, **rest),
        "StudentT": lambda name, df, mu, sigma, **rest: pm.StudentT(name, df, mu=mu, sigma=sigma, **rest),
        "MultivariateNormal": pm.MvNormal,
        "NegativeBinomial2": pm.NegativeBinomial,
        "factor": lambda name, score, **_: pm.Potential(name, score),
    }

    def draw(name, density, *parameters, size=None, seen=None):
        return (spelt.get(density) or getattr(pm, density))(name, *parameters, shape=size, observed=seen)

    with pm.Model() as built:
        globals()[name](draw, pt, data)
    return built


def in_numpyro(name, data):
    import jax.numpy as jnp
    import numpyro
    from numpyro import distributions

    def draw(name, density, *parameters, size=None, seen=None):
        if density == "factor":
            return numpyro.factor(name, *parameters)
        if density == "Flat":
            density, parameters = "ImproperUniform", (distributions.constraints.real, (), ())
        made = getattr(distributions, density)(*parameters)
        return numpyro.sample(name, made.expand([size]) if size else made, obs=seen)

    return lambda: globals()[name](draw, jnp, data)
