"""One step of each algorithm. A kernel is told its tuning, and never learns it."""
