"""Gradients of a model written in plain NumPy."""
