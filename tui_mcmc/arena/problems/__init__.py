"""What the samplers run on, and its true answer."""
