"""Finding quotes in files, checking a model's claims against them, and showing where they stand."""
