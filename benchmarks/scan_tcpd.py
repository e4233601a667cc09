"""The scan, with its default settings, on the Turing Change Point Dataset (van den Burg and Williams, 2020).

    python -m benchmarks.scan_tcpd FOLDER

FOLDER holds a NAME.csv for each series and annotations.json, which maps series to annotator to first rows.
"""

import json
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np

from tui_mcmc.changes.detect import detect
from tui_mcmc.tables.layouts.charts import read_series

MARGIN = 5
PEERS_FAIL_ON = "uk_coal_employ"  # it has blanks


def matches(truth, predicted):
    """How many true points find a prediction of their own within the margin."""
    unused = set(predicted)
    for point in sorted(truth):
        nearest = min(unused, key=lambda row: (abs(row - point), row), default=None)
        if nearest is not None and abs(nearest - point) <= MARGIN:
            unused.remove(nearest)
    return len(predicted) - len(unused)


def f1(annotators, predicted):
    predicted, annotators = {0, *predicted}, [{0, *rows} for rows in annotators]
    precision = matches(set().union(*annotators), predicted) / len(predicted)
    recall = np.mean([matches(rows, predicted) / len(rows) for rows in annotators])
    return 2 * precision * recall / (precision + recall)


def covering(annotators, predicted, n):
    def segments(rows):
        return list(pairwise(sorted({0, *rows, n})))

    def best_overlap(a, b):
        return max((min(b, d) - max(a, c)) / (max(b, d) - min(a, c)) for c, d in segments(predicted))

    return np.mean([sum((b - a) * best_overlap(a, b) for a, b in segments(rows)) / n for rows in annotators])


def main(folder):
    annotations = json.loads((folder / "annotations.json").read_text())
    paths = [path for path in sorted(folder.glob("*.csv")) if path.stem in annotations]
    print(f"{'series':22}{'F1':>7}{'cover':>7}   with no change: F1, cover   changes found")
    table = {}
    for path, chart in zip(paths, detect([read_series(path) for path in paths]), strict=True):
        marks, found = list(annotations[path.stem].values()), [change.index for change in chart.changes]
        table[path.stem] = [
            x for rows in (found, []) for x in (f1(marks, rows), covering(marks, rows, chart.n))
        ]
        print("{:22}{:7.3f}{:7.3f}{:21.3f}{:7.3f}".format(path.stem, *table[path.stem]), " ", *found)
    comparable = [row for name, row in table.items() if name != PEERS_FAIL_ON]
    for title, rows in (("mean", list(table.values())), (f"less {PEERS_FAIL_ON}", comparable)):
        print("{:22}{:7.3f}{:7.3f}{:21.3f}{:7.3f}".format(title, *np.mean(rows, axis=0)))


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
