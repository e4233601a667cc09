"""Users' tables: from bytes to cells, from cells to values, and from columns to a question's data."""
