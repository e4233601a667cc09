"""How a call from Python sees a job through: in a notebook, behind a progress bar."""

import sys
from time import monotonic

from tui_mcmc.core.job import Job, Outcome, Throttle

_QUICK = 0.5  # seconds of work that need no bar


def see_through(job: Job[Outcome], interruptible: bool = False) -> Outcome:
    if "ipykernel" not in sys.modules:
        return job.run().outcome(interruptible)
    from IPython.display import display

    bar, began, throttle = display({"text/html": ""}, raw=True, display_id=True), monotonic(), Throttle(0.1)

    def show() -> None:
        if throttle.due and monotonic() - began > _QUICK:
            with throttle.turn():
                doing, done = job.progress()
                bar.update({"text/html": f'<progress value="{done:.3f}"></progress> {doing}'}, raw=True)

    job.run(show)
    bar.update({"text/html": ""}, raw=True)
    return job.outcome(interruptible)
