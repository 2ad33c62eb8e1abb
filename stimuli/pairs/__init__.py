"""Pairs of arrays, for asking which has more."""
