"""`filecontent mcp`: the file tools for an MCP client, over standard input and output."""

from __future__ import annotations

import asyncio
import glob
import os
from argparse import Namespace

from ..errors import InvalidInputError
from ..integrations.mcp import serve, server
from ..sources.paths import is_url, read_path
from ..telemetry import progress


def run(arguments: Namespace) -> int:
    if "-" in arguments.sources:
        raise InvalidInputError("Standard input (-) carries the protocol: name a folder.")
    for source in arguments.sources:  # now, since the listing may outlast the handshake
        if not (is_url(source) or os.path.exists(source)) and glob.escape(source) == source:
            read_path(source)  # raises the error that says why
    progress.watcher.set(None)  # a bar is for one task at a time
    options = {name: getattr(arguments, name) for name in ("cache", "ocr", "gitignore", "exclude")}
    asyncio.run(serve(server(arguments.sources, **options)))
    return 0
