"""Stan programs as models. stanli runs them, with no compiler."""
