"""Where each chart is cut."""
