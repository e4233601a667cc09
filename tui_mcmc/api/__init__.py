"""What the commands give, for Python."""
