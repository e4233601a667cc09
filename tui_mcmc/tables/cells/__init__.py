"""From a column of cells to numbers, times, labels or outcomes."""
