"""The panels of the walk."""
