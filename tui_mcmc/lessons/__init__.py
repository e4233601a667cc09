"""The lessons. Each is data: a tuple of beats, each its words and the scene that it stages."""
