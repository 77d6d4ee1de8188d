"""Workbooks: every sheet as comma-separated rows, with values unrounded and in their units."""
