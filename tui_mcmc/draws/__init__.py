"""Draws from any sampler: how they are held, judged, summarised, read and written."""
