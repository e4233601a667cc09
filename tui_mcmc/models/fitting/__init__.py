"""From a model to draws that can be trusted."""
