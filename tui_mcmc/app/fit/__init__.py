"""The Fit screen."""
