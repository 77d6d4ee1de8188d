"""Blocks from words with boxes, whether a PDF's text layer or OCR found them."""
