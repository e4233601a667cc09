"""A ground whose log score is typed."""
