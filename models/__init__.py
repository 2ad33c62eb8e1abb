"""The mathematics of the two papers: arrays in, numbers out."""
