"""What moves on the screen is what the sampler did."""

import numpy as np
import pytest
from rich.console import Console

from tui_mcmc.lessons.walking import WalkScene
from tui_mcmc.sampling.catalogue import SAMPLERS
from tui_mcmc.scenarios.catalogue import SCENARIOS
from tui_mcmc.scenarios.shapes import shape_named
from tui_mcmc.views.card import render
from tui_mcmc.views.layout import panels_of
from tui_mcmc.views.palette import palette
from tui_mcmc.views.plot.marks import Symbols
from tui_mcmc.views.walk.layout import walk_layout
from tui_mcmc.views.walk.map import map_plot
from tui_mcmc.walk.player import Phase, Player
from tui_mcmc.walk.rolling import Roll
from tui_mcmc.walk.walk import Settings, Walk

CONSOLE = Console(theme=palette("dark", "256"))


def rolled(method, size, start=(2.0, 0.5)):
    walk = Walk(shape_named("round"), Settings(3, method=method, leapfrog_size=size), np.array(start))
    return walk, Roll(walk.peek(), walk.scenario.target) if walk.settings.rolls else None


def ball(player):
    [mark] = [m for m in map_plot(player).marks if isinstance(m, Symbols) and m.symbol == "ball"]
    return np.array([mark.x, mark.y])


def test_on_a_round_hill_the_ball_is_a_harmonic_oscillator():
    _, roll = rolled("hmc", 0.02)
    times = 0.02 * np.arange(21)[:, None]
    speed = (roll.path[1] - roll.path[0] * np.cos(0.02)) / np.sin(0.02)
    assert roll.path == pytest.approx(roll.path[0] * np.cos(times) + speed * np.sin(times), abs=1e-3)
    velocities = speed * np.cos(times) - roll.path[0] * np.sin(times)
    assert roll.kinetic == pytest.approx((velocities**2).sum(1) / 2, abs=2e-3)


def test_nuts_is_laid_a_doubling_at_a_time_from_its_start():
    walk, roll = rolled("nuts", 0.1)
    assert (roll.path[roll.origin] == walk.position[0]).all()
    assert np.bincount(roll.doubling.astype(int))[:5].tolist() == [1, 1, 2, 4, 8]
    for share in np.linspace(0, 1, 30):
        assert (np.diff(np.flatnonzero(roll.ball(share).reached)) == 1).all()
    assert roll.ball(1).reached.all()


@pytest.mark.parametrize("method", ["metropolis", "hmc"])
def test_a_slow_walker_glides_and_ends_each_step_on_its_footprint(method):
    player = Player(rolled(method, 0.1)[0], speed=0.5, stop_at=4)
    seen = [ball(player)]
    while player.moving:
        player.advance(1 / 64)
        seen.append(ball(player))
        assert player.card_number == player.walk.steps + (player.phase < Phase.SETTLED)
        if (player.phase, player.through) == (Phase.SETTLED, 1):
            assert seen[-1] == pytest.approx(player.walk.position[0])
    assert player.walk.taken
    assert np.linalg.norm(np.diff(seen, axis=0), axis=1).max() < 0.3


def test_the_camera_eases_in_on_the_answer_without_touching_the_walk():
    scenario = SCENARIOS["changepoint"].invent(7)
    scene, widths = WalkScene(Player(Walk(scenario, Settings(7)), 100, stop_at=600)), []
    while scene.moving:
        scene.advance(0.05)
        widths.append(float(np.diff(scene.player.camera.view[0])[0]))
    assert widths[-1] < widths[0] / 2
    assert abs(np.diff(np.log(widths))).max() < 0.25
    rows = scene.player.walk.footprints.quantities["change"]
    assert np.mean(abs(scene.player.camera.axes[0].share(rows) - 0.5) < 0.5) > 0.9
    unwatched = Walk(scenario, Settings(7))
    unwatched.take(600)
    np.testing.assert_array_equal(unwatched.footprints.quantities["change"], rows)


@pytest.mark.parametrize("method", SAMPLERS)
@pytest.mark.parametrize("kind", ["changepoint", "coin", "shapes"])
def test_any_sampler_can_be_watched_slowly_even_as_it_blows_up(kind, method):
    scenario = SCENARIOS[kind].invent(2)
    settings = Settings(2, 4, 100, method, leapfrog_size=100 if kind == "shapes" else None)
    player = Player(Walk(scenario, settings.suited_to(scenario)), speed=1, revealed=True)
    for tick in range(14):
        player.advance(0.16)
        player.aim()
        for panel in panels_of(walk_layout(player, 80, 22)):
            width, height = (31, 9) if tick % 3 else (2, 1)
            lines = render(panel.draw(width, height).body, CONSOLE, width, height)
            assert [sum(segment.cell_length for segment in line) for line in lines] == [width] * height
