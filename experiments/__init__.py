"""The tasks, the session loop, displays, timing and the session files."""

__version__ = "0.1.0"
