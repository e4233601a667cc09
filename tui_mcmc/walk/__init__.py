"""The animated walk, apart from any screen: steps, footprints, pace and camera."""
