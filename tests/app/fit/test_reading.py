import pytest

from tests.app.pilot import piloted, text, until
from tests.draws.making import SCHOOLS
from tui_mcmc.api.draws import ReadingJob
from tui_mcmc.app.fit.reading import ReadingPage
from tui_mcmc.app.shell import Shell
from tui_mcmc.draws.following import Following


@pytest.mark.parametrize("size", [(80, 24), (140, 42)])
async def test_a_growing_run_is_followed_unasked_from_its_warm_up_to_its_verdict(tmp_path, monkeypatch, size):
    monkeypatch.setattr("tui_mcmc.draws.following.POLL_SECONDS", 0.02)
    monkeypatch.setattr(ReadingPage, "REFRESH_SECONDS", 0.05)
    paths = [tmp_path / source.name for source in SCHOOLS]

    def write(lines):
        for path, source in zip(paths, SCHOOLS, strict=True):
            path.write_text("".join(source.read_text().splitlines(keepends=True)[:lines]))

    write(60)
    page = ReadingPage(ReadingJob(Following(paths, follow=None)))
    async with piloted(Shell(lambda: page, seed=7), size) as pilot:
        await until(lambda: "warm-up 12" in text(page))
        await pilot.press("5", "down", "4", "1")
        write(102)
        await until(lambda: "20/40" in text(page) and "Waiting for" in text(page))
        write(None)
        await until(lambda: "Not converged" in text(page))
        await pilot.press("5")
        await until(lambda: all(words in text(page) for words in ("40/40", "Ranks of", "at worst")))
