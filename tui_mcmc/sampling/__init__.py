"""Targets, samplers, warm-up, diagnostics and summaries."""
