"""One file a question: its data, score, exact answer and wording."""
