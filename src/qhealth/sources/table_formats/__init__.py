"""The formats that `table_file` reads. Each gives cells indexed by row number, under the header as it was typed."""
