"""What the runs add up to, and how sure that is."""
