"""The kinds of response. Each draws itself, and reads, parses and scores its own answers."""
