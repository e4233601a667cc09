"""Warm-ups, which learn a kernel's step size and metric."""
