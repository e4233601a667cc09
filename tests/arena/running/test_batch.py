import tracemalloc

from tui_mcmc import compare


def test_what_a_run_keeps_does_not_grow_with_its_batch():
    def kept_a_run(runs):
        tracemalloc.start()
        result = compare("normal", "metropolis", dials=1, runs=runs, batch=runs, draws=8, warmup=0)
        kept = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        return kept / result.done

    kept_a_run(2)  # imports are not the runs' doing
    assert kept_a_run(200) < 1.5 * kept_a_run(25)
