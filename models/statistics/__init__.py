"""Intervals, tests and optimisers that know nothing of dots."""
