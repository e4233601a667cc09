"""Ready-made targets, and gradients for a target that has none."""
