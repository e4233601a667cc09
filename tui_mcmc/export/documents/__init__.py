"""What each kind of result has to say and show."""
