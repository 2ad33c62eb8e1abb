"""Who answers in `simulate`, `--robot`, `demo` and `plan`: each task's `observer` setting."""
