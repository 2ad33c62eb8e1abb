"""Models of reported numbers: counts of groups, and estimates of number."""
