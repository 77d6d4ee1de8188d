"""Bytes, their types, and the tokens of a text."""
