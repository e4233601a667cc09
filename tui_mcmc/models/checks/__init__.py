"""Mistakes in a model that would otherwise answer a different question."""
