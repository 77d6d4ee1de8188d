"""PowerPoint's files."""
