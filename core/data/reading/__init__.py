"""From a sheet of cells to a table of results: layout, then fields, then values."""
