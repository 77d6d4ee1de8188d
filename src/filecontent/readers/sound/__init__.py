"""Recordings: decoding them, and writing down what is said. These modules run in workers."""
