"""Changes of variable that make hard ground easy. A poor one slows the walk, but cannot bias it."""
