"""What a model is written with, and how it is loaded and joined to its data."""
