"""Making, measuring, drawing and storing arrays, in degrees of visual angle."""
