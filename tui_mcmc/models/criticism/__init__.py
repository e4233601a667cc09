"""Is the model any good? Its priors, its replicates, its left-out points and its predictions."""
