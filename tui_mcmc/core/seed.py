"""The seed that every command and function uses unless told, so that reruns agree."""

DEFAULT_SEED = 7
MADE_UP = "This data is made up from the seed. Name a file, or pipe one in, for an answer about your own."
