"""Change points in many charts at once. `detect.py` is the way in."""
