"""From a user's series to the points that are scored."""
