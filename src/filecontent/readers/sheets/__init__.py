"""Workbooks: every sheet as comma-separated rows, with values as stored and not as displayed."""
