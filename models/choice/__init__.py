"""Models of a choice between A and B."""
