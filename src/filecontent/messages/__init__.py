"""`FileContent`, `ChatMessage`, their parts and their dict forms."""
