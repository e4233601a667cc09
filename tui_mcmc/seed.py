"""The seed that every command and function uses unless told, so that reruns agree."""

DEFAULT_SEED = 7
