"""Many runs of each sampler, and what they say about which is better."""
