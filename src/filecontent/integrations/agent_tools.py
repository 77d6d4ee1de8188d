"""The file tools as plain functions, which each framework wraps in its own class."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import Any, Generic, NamedTuple, TypeVar

from ..cancelling import in_thread
from ..tools.collection import Sources
from ..tools.file_tools import FileTools, answer
from ..tools.results import Result

T = TypeVar("T")


class AgentTool(NamedTuple, Generic[T]):
    name: str
    description: str
    parameters: dict[str, Any]
    run: Callable[..., T]
    run_async: Callable[..., Awaitable[T]]


def agent_tools(sources: Sources | FileTools, spelled: Callable[[Result], T]) -> list[AgentTool[T]]:
    """`spelled` gives a result in the framework's form, or raises its error for a failed call."""
    tools = sources if isinstance(sources, FileTools) else FileTools(sources)

    def tool(name: str, description: str, parameters: dict[str, Any]) -> AgentTool[T]:
        def run(**arguments: Any) -> T:
            return spelled(answer(tools, name, arguments))

        async def run_async(**arguments: Any) -> T:
            return await in_thread(lambda: run(**arguments))

        return AgentTool(name, description, parameters, run, run_async)

    return [tool(**definition) for definition in tools.definitions]
