"""What a person sees of the changes: verdicts, filters and marks."""
