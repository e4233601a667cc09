"""A file or folder for each question: its data, score, exact answer and wording."""
