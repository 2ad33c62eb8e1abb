"""Results in, the page and the files out."""
