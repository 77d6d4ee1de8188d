"""The file tools for a LangChain agent."""

from __future__ import annotations

from ..errors import MissingExtraError
from ..tools.collection import Sources
from ..tools.file_tools import FileTools
from ..tools.results import Result
from .agent_tools import agent_tools
from .langchain_blocks import Block, stored_block, text_block

try:
    from langchain_core.tools import BaseTool, StructuredTool, ToolException
except ImportError:
    raise MissingExtraError.of("langchain", "This integration") from None


def file_tools(sources: Sources | FileTools) -> list[BaseTool]:
    """Tools with which an agent outlines, searches, reads, looks at and queries these files.

    Args:
        sources: Files, paths, folders, globs or buckets; or a `FileTools`, for its options.
    """
    return [
        StructuredTool(
            name=tool.name,
            description=tool.description,
            args_schema=tool.parameters,
            func=tool.run,
            coroutine=tool.run_async,
            handle_tool_error=True,
        )
        for tool in agent_tools(sources, _content)
    ]


def _content(result: Result) -> str | list[Block]:
    if result.is_error:
        raise ToolException(result.text)
    if not result.picture:
        return result.text
    picture = stored_block(result.picture)
    del picture["extras"]  # without a fitter they would reach the API, which refuses them
    return [text_block(result.text), picture]
