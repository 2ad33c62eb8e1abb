"""The one reader and writer of tables: CSV, TSV, xlsx and JSON, as people really save them."""

from dotlab.tables.layout import read_table
from dotlab.tables.sources import MAX_MB, MAX_ROWS, whole_length
from dotlab.tables.table import MISSING, NUMBER, CellError, Table, column_key, spelling_key
from dotlab.tables.writing import cell_text, csv_text, records_text

__all__ = [
    "MAX_MB", "MAX_ROWS", "MISSING", "NUMBER", "CellError", "Table", "cell_text", "column_key", "csv_text",
    "read_table", "records_text", "spelling_key", "whole_length",
]  # fmt: skip
