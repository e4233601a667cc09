"""Many charts: preparation, verdicts and ranking."""
