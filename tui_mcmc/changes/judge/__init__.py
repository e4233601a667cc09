"""Which cuts are changes: one test, put to the values, to their differences and to their spread."""
