"""The Textual app: screens, widgets and the story."""
