"""The arena as cards, which the screen and the report share."""
