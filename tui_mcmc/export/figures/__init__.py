"""The back end that draws plots with Matplotlib."""
