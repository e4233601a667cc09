"""Making the runs: in batches, within a budget, with every eval counted."""
