"""Reading and writing files: our own formats and those of other tools."""
