"""The scan, as a table, a chart and a report."""
