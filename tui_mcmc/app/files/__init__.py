"""The screen that opens a file from inside the app."""
