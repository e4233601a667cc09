"""Bundled data and model files."""
