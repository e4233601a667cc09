"""Pure functions from results to Rich renderables, shared by the reports and the app."""
