"""The screen, keyboard and triggers, their timing, and the check of them."""
