"""Targets, samplers, their warm-ups, and the driver that runs them."""
