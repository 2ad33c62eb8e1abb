"""Which rule, at which scale and with which gain, lies behind reported counts of groups."""
