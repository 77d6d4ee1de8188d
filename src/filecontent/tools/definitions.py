"""What a model is told about the five tools. Every request pays for these words."""

from __future__ import annotations

from typing import Any

_FILE = {"type": "string", "description": "A file's name, as outline lists it."}


def _tool(name: str, description: str, required: list[str], **properties: Any) -> dict[str, Any]:
    parameters = {"type": "object", "properties": properties, "required": required}
    return {"name": name, "description": description, "parameters": parameters}


def _text(description: str) -> dict[str, str]:
    return {"type": "string", "description": description}


DEFINITIONS = (
    _tool(
        "outline",
        "List the files, or one file's headings, pages, sheets and tables with their columns.",
        [],
        file=_FILE,
        at=_text("Pages, a heading or a sheet to see in detail, or where to go on."),
    ),
    _tool(
        "search",
        "Find the passages that best match some words, with their places. It matches words, not "
        "meaning: use those that the file would use.",
        ["query"],
        query=_text("Plain words."),
        file=_FILE,
        limit={"type": "integer", "description": "How many passages. The default is 10."},
    ),
    _tool(
        "read",
        "Read part of a file.",
        ["file"],
        file=_FILE,
        at=_text(
            'Such as "pages 3-5", a heading, "rows 20-60", "Sales!A1:D20", "lines 1-80" or '
            '"12:00-15:00". '
            "The default is the beginning."
        ),
    ),
    _tool(
        "look",
        "See a page, a slide or a picture.",
        ["file", "page"],
        file=_FILE,
        page={"type": "integer", "description": "From 1. Where there are no pages, which picture."},
    ),
    _tool(
        "sql",
        "Run one DuckDB SELECT over all rows of the tables that outline names. Use it for every "
        "sum, count, ranking or lookup in a table. Put column names in double quotes.",
        ["query"],
        query=_text("The SELECT statement."),
    ),
)
