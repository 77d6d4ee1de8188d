"""Drawings and fixed pages other than PDF."""
