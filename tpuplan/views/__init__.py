"""Results to tables, plots and pages, returned as values."""
