"""From a table's columns to charts, arms or a model's data."""
