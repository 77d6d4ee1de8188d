"""What documents, slides and workbooks have in common: their containers and their drawings."""
