"""Each format gives what its own program, or ArviZ, finds in it."""

import gzip
import shutil

import numpy as np
import polars as pl
import pytest
import xarray as xr
from emcee.backends import HDFBackend

from tests.draws.making import SCHOOLS, WRITTEN, arviz, frame, nutpie_store
from tui_mcmc import InputError, read_draws
from tui_mcmc.draws.draws import Draws
from tui_mcmc.draws.formats.arviz import write_netcdf
from tui_mcmc.draws.quantities import Quantity

LINES = SCHOOLS[0].read_text().splitlines(keepends=True)
HEADER = next(number for number, line in enumerate(LINES, 1) if line.startswith("lp__"))


def test_cmdstan_matches_arviz():
    ours, theirs = read_draws(SCHOOLS), arviz().from_cmdstan(list(map(str, SCHOOLS)))
    assert ours.to_dict().items() >= {"chains": 2, "draws": 40, "warmup": 30, "finished": True}.items()
    assert ours.divergences == theirs.sample_stats["diverging"].sum() > 0
    for name in ("mu", "theta", "M"):
        assert np.array_equal(ours.sample[name], theirs.posterior[name])
    assert ours.estimates["M[2,1]"].mean == pytest.approx(21, abs=0.2)
    summary = arviz().summary(theirs, var_names="tau", round_to="none").loc["tau"]
    wanted = summary[["mean", "sd", "ess_bulk", "ess_tail", "r_hat"]].tolist()
    found = ours.to_dict()["dials"]["tau"]
    assert [found[k] for k in ("mean", "sd", "ess_bulk", "ess_tail", "rhat")] == pytest.approx(
        wanted, rel=1e-3
    )


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace(",", ";").replace("\n", ";\r").encode(),
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("= true", "= 1").replace("# Adaptation terminated\n", "").encode(),
    ],
)
def test_cmdstan_saved_another_way(tmp_path, save):
    (path := tmp_path / "a.csv").write_bytes(save("".join(LINES)))
    assert np.array_equal(read_draws(path).values, read_draws(SCHOOLS[0]).values, equal_nan=True)


@pytest.mark.parametrize(
    ("number", "change", "message"),
    [
        (100, lambda line: line[:40] + "\n", r"line 100: it has \d values for 26 columns"),
        (101, lambda line: "oops" + line[line.index(",") :], 'line 101, column "lp__": "oops" is not'),
        (HEADER, lambda line: "", f"line {HEADER}: the columns' names should stand here"),
        (HEADER, lambda line: line.replace("tau", "sigma"), f'line {HEADER}: it has "sigma" where .* "tau"'),
        (len(LINES), lambda line: line + "".join(LINES), "there is more after the run's end"),
        (6, lambda line: "# method = variational\n", "no Markov chain"),
    ],
)
def test_damage_is_named_with_its_line(tmp_path, number, change, message):
    (path := tmp_path / "a.csv").write_text(
        "".join([*LINES[: number - 1], change(LINES[number - 1]), *LINES[number:]])
    )
    with pytest.raises(InputError, match=f"a.csv.*{message}"):
        read_draws(SCHOOLS[1], path)


def test_a_torn_last_row_is_left_out_even_if_it_would_parse(tmp_path):
    (path := tmp_path / "a.csv").write_text("".join(LINES[:110])[:-3])
    torn = read_draws(path)
    assert np.array_equal(torn.values, read_draws(SCHOOLS[0]).values[: 109 - HEADER - 34], equal_nan=True)
    assert torn.finished is False and "line 110: it is cut short" in " ".join(torn.notes)


def test_emcee_is_read_as_far_as_it_is_filled():
    theirs = HDFBackend(WRITTEN / "emcee.h5", read_only=True)
    ours = read_draws(WRITTEN / "emcee.h5", warmup=0)
    assert ours.names == ("theta[0]", "theta[1]") and len(ours.sample) == 30
    assert np.array_equal(ours.values, theirs.get_chain())


def test_nutpie_is_read_as_far_as_it_has_scores(tmp_path):
    store = nutpie_store(tmp_path)
    ours, theirs = read_draws(store), xr.open_datatree(store, engine="zarr", consolidated=False)
    written = np.isfinite(theirs["sample_stats"]["logp"]).sum("draw").values
    assert [len(chain.values) for chain in ours.chains] == written.tolist() and written.max() < 200
    assert np.array_equal(ours.sample["z"], theirs["posterior"]["z"][:, : written.min()])
    assert "z[York]" in ours.names and ours.finished is False and "tree_depth" in ours.sample.stats


@pytest.mark.parametrize("name", ["cobaya", "cobaya.1.txt", "getdist", "getdist_1.txt"])
def test_weights_count_repeats(name):
    rows = np.loadtxt(WRITTEN / "cobaya.1.txt")
    ours = read_draws(WRITTEN / name, warmup=0)
    assert ours.names == ("a", "b", "c") and len(ours.sample) == rows[:, 0].sum()
    assert ours.estimates["b"].mean == pytest.approx(np.average(rows[:, 3], weights=rows[:, 0]))


def weighted(path, weights, x):
    np.savetxt(path, np.column_stack([weights, x**2 / 2, x]), header="weight minuslogpost x")
    return read_draws(path)


def test_other_weights_are_resampled(tmp_path):
    x = np.random.default_rng(0).normal(size=8000)
    assert weighted(tmp_path / "a.txt", np.exp(x / 2) / 1e3, x).estimates["x"].mean == pytest.approx(
        0.5, abs=0.06
    )


def test_only_a_climb_is_left_out_as_burn_in(tmp_path):
    x = np.random.default_rng(0).normal(size=2000)
    assert len(weighted(tmp_path / "a.txt", 1 + 0 * x, x).sample) == 2000
    climbed = weighted(tmp_path / "a.txt", 1 + 0 * x, x + 100 * 0.9 ** np.arange(2000))
    assert climbed.estimates["x"].sd == pytest.approx(1, abs=0.06) and len(climbed.sample) > 1800


def test_arviz_s_own_netcdf_with_its_dimensions_in_any_order(tmp_path):
    rng, coords = np.random.default_rng(0), {"shop": ["York", "Bath"], "year": [2020, 2021, 2022]}
    rate = rng.normal(size=(2, 50, 2, 3))
    theirs = arviz().from_dict({"rate": rate}, coords=coords, dims={"rate": ["shop", "year"]})
    theirs.posterior = theirs.posterior.transpose("shop", "draw", "chain", "year")
    theirs.to_netcdf(str(tmp_path / "a.nc"))
    ours = read_draws(tmp_path / "a.nc")
    assert ours.estimates["rate[Bath,2021]"].mean == pytest.approx(rate[..., 1, 1].mean())
    assert ours.to_arviz()["posterior"]["rate"].equals(
        theirs.posterior["rate"].transpose("chain", "draw", ...)
    )


def test_groups_and_observations_are_written_on_their_dimensions(tmp_path):
    sold, values = Quantity("sold", ("York", "Bath"), ("shop",)), np.arange(24.0).reshape(4, 3, 2)
    groups = {"log_likelihood": Draws((sold,), -values)}
    draws = Draws((sold._replace(name="shop"),), values, observed={sold: np.array([4, 9])}, groups=groups)
    write_netcdf(tmp_path / "a.nc", draws, {})
    opened = arviz().from_netcdf(tmp_path / "a.nc")
    assert opened.observed_data["sold"].sel(shop="Bath") == 9
    assert opened.log_likelihood["sold"].sel(shop="Bath", chain=2, draw=3) == -23
    assert opened.posterior["shop"].dims == ("chain", "draw", "shop_dim_0")


@pytest.mark.parametrize("name", ["emcee.h5", "../../stored/draws-1.nc"])
def test_a_cut_hdf5_file_is_called_damaged(tmp_path, monkeypatch, name):
    monkeypatch.setattr("tui_mcmc.draws.formats.hdf5._PAUSE", 0)
    (path := tmp_path / "a").write_bytes((WRITTEN / name).read_bytes()[:5000])
    with pytest.raises(InputError, match="damaged"):
        read_draws(path)


X = np.random.default_rng(0).normal(size=(3, 20))


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.sample(fraction=1, shuffle=True, seed=0),
        lambda table: table.drop("chain"),
        lambda table: table.rename({"chain": ".chain", "draw": ".iteration"}).with_row_index(".draw"),
        lambda table: table.with_columns(chain="run " + pl.col("chain").cast(pl.String)).with_row_index(""),
    ],
)
def test_a_table_in_any_order_and_under_other_names(tmp_path, change):
    change(frame(step=X)).write_csv(tmp_path / "a.csv")
    ours = read_draws(tmp_path / "a.csv")
    assert ours.names == ("step",) and np.array_equal(ours.sample["step"], X)


def test_a_frame_of_stan_s_draws():
    ours = read_draws(frame(**{"lp__": X, "divergent__": X > 1, "b.1": X, "b.2": -X}))
    assert ours.names == ("b[1]", "b[2]") and ours.divergences == (X > 1).sum()


def test_what_cannot_be_read(tmp_path):
    shutil.copy(SCHOOLS[0], copy := tmp_path / "a.csv")
    (short := tmp_path / "short.csv").write_text("chain,x\n1,2\n1\n1,3\n")
    for files, message in [
        ([tmp_path / "none"], "no such file"),
        ([tmp_path], "this is a folder"),
        ([copy, tmp_path / "." / "a.csv"], "named twice"),
        ([short], "line 3"),
        ([frame(x=X).with_columns(pl.col("draw") // 2)], "2 rows for draw 0"),
        ([], "Name a file"),
    ]:
        with pytest.raises(InputError, match=message):
            read_draws(files)
