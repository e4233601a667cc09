"""Check an installed copy of the program: python -m tests.installed PATH/TO/mcmc-tui"""

import sys
from tempfile import TemporaryDirectory

from tests.terminal import Session

CHECKS = {
    "--version": r"mcmc-tui \d",
    "": "1 of 12",
    "changepoint nile": "Most likely change: 1899",
    "tour": "MCMC: walkers",
    "fit failures --report": "seed 7",
}

if __name__ == "__main__":
    for arguments, expected in CHECKS.items():
        with TemporaryDirectory() as away, Session(*arguments.split(), command=sys.argv[1:], cwd=away) as run:
            run.expect(expected, patience=120)
        print("works: mcmc-tui", arguments)
