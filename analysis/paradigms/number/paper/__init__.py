"""The published analyses of Im et al., Exp. 2 and 3."""
