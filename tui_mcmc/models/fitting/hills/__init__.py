"""Answers with several hills: finding those that were missed, measuring them, and each one's share."""
