"""A video as the few frames that tell what it shows."""
