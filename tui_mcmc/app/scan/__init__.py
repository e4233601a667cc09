"""The Scan screen."""
