"""`filecontent mcp`: the file tools for an MCP client, over standard input and output."""

from __future__ import annotations

import asyncio
from argparse import Namespace

from ..errors import InvalidInputError
from ..integrations.mcp import serve, server
from ..telemetry import progress


def run(arguments: Namespace) -> int:
    if "-" in arguments.sources:
        raise InvalidInputError("Standard input (-) carries the protocol: name a folder.")
    progress.watcher.set(None)  # a bar is for one task at a time
    options = {name: getattr(arguments, name) for name in ("cache", "ocr", "gitignore", "exclude")}
    asyncio.run(serve(server(arguments.sources, **options)))
    return 0
