"""A plot is a description (`marks`), which a back end draws (`terminal`)."""
