"""The words, tables and figures of a comparison's chapter."""
