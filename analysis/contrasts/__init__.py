"""Each person's own parameters, compared between levels and groups, and related across tasks."""
