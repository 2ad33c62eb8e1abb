"""Files in, one tidy table of trials out."""
