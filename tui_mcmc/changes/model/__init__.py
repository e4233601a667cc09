"""What a chart is taken to be: the evidence for a segment, and the priors."""
