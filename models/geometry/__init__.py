"""What can be computed from the positions of dots."""
