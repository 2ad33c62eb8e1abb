"""The words, tables and figures of judging proportions."""
