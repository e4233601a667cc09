"""The walk's screen."""
