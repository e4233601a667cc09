"""Draws as files."""
