"""A fit: its table of dials, its plots and its verdict."""
