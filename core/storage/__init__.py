"""File formats: the project file and spreadsheets."""
