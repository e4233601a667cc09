"""Free play: races on equal work, and challenges."""
