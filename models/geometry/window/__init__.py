"""The window model of Im, Zhong and Halberda (2016): the fewest groups, and the proof of it."""
