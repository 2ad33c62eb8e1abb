"""Reading sessions, fitting the models, and writing figures and the report."""
