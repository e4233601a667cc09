"""Users' models: dials, log densities, loading and fitting."""
