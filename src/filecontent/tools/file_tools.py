"""The five tools, for a program and for a model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import TYPE_CHECKING, Any

from ..convert.cache import Folder
from ..document import markers
from ..document.chunks import Chunk
from ..errors import FileContentError, InvalidInputError, shown
from ..messages.chat_message import ChatMessage
from ..messages.files import FileContent
from ..messages.parts import ToolCall
from ..telemetry.log import log
from . import look, outline, read
from .collection import Collection, Sources
from .definitions import DEFINITIONS
from .results import SIZE, Result
from .search import Index
from .sql import Database, has_sql

if TYPE_CHECKING:
    from .sql import QueryResult


class FileTools:
    """Outline, search, read, look at and query files of any size.

    Give a model `definitions` as its `tools=`, and pass each of its tool calls to `call`. Files are
    read when they are first needed, and again if they change. Threads can share one.

    Args:
        sources: A `FileContent`, a path, a folder, a glob or a bucket, or a list of them. Only
            these can be named.
        cache: A folder that keeps conversions. By default it is FILECONTENT_CACHE, or none.
        ocr: Whether the text in scans and pictures is recognised, if the `ocr` extra is installed.
        gitignore: Whether what .gitignore names is left out of folders and globs.
        exclude: Patterns, as in .gitignore, for more to leave out of them.
    """

    def __init__(
        self,
        sources: Sources | Collection,
        cache: Folder | None = None,
        *,
        ocr: bool = True,
        gitignore: bool = True,
        exclude: Iterable[str] = (),
    ) -> None:
        if not isinstance(sources, Collection):
            sources = Collection(
                sources, cache=cache, ocr=ocr, gitignore=gitignore, exclude=exclude
            )
        self._files = sources
        self._index = Index(sources)
        self._database = Database(sources)

    @property
    def definitions(self) -> list[dict[str, Any]]:
        """The tools, for `tools=`. Without the `sql` extra there are four."""
        return definitions()

    def outline(self, file: str | None = None, at: str | None = None) -> str:
        """The files, or one file's headings, pages, sheets and tables, as a model gets them."""
        return self._run("outline", {"file": file, "at": at}, SIZE).text

    def search(self, query: str, file: str | None = None, limit: int = 10) -> list[Chunk]:
        """The passages that best match these words, the best first. Any text is a safe query.

        If `file` cannot be read, its error is raised. Without one, each such file is logged.
        """
        self._files.refresh()
        if file:
            self._files.named(file)[0].document()
        else:
            for name, why in self._files.read().unread.items():
                log.warning("%s was not searched: %s", shown(name), why)
        return self._index.search(query, file, limit)

    def read(self, file: str, at: str | int | None = None) -> str:
        """Up to 10 KB of a file, and how to go on.

        Args:
            at: Such as "pages 3-5", a heading, "rows 20-60", "Sales!A1:D20" or "12:00-15:00".
        """
        return self._run("read", {"file": file, "at": at}, SIZE).text

    def look(self, file: str, page: int = 1) -> FileContent:
        """A page, a slide or a picture, as an image."""
        picture = self._run("look", {"file": file, "page": page}, SIZE).picture
        assert picture is not None
        return picture

    def sql(self, query: str) -> QueryResult:
        """All the rows that one SELECT gives. It needs the `sql` extra."""
        self._files.refresh()
        return self._database.query(query)

    def call(self, tool_call: ToolCall) -> ChatMessage:
        """The tool message that answers a model's call. A bad call gets an error that helps."""
        return message_of(answer(self, tool_call.tool_name, tool_call.arguments), tool_call)

    def _run(self, name: str, arguments: Mapping[str, Any], size: int) -> Result:
        given = _checked(name, arguments)
        self._files.refresh()
        match name:
            case "outline":
                return outline.result(self._files, given.get("file"), given.get("at"), size)
            case "search":
                limit = given.get("limit", 10)
                return self._index.result(given["query"], given.get("file"), limit, size)
            case "read":
                return read.result(self._files, given["file"], given.get("at"), size)
            case "look":
                return look.result(self._files, given["file"], given.get("page", 1))
        return self._database.result(given["query"], size)

    def __repr__(self) -> str:
        count = len(self._files.files)
        return f"<FileTools of {count:,} file{'s' * (count != 1)}>"


def definitions() -> list[dict[str, Any]]:
    return [deepcopy(tool) for tool in DEFINITIONS if tool["name"] != "sql" or has_sql()]


def collection_of(tools: FileTools) -> Collection:
    """Its files, for the rest of the library. As a method it would be public."""
    return tools._files


def answer(tools: FileTools, name: str, arguments: Mapping[str, Any], size: int = SIZE) -> Result:
    """What a model gets for a call, through any way in. Its text has at most `size` bytes."""
    try:
        return tools._run(name, arguments, size)
    except FileContentError as error:
        return failure(error, size)


def failure(error: FileContentError, size: int = SIZE) -> Result:
    text = str(error).encode(errors="backslashreplace")
    if len(text) <= size:
        return Result(text.decode(), is_error=True)
    # A cut may part the markers around what it quotes, so all of it goes between new ones.
    start = markers.enclosed(text[: max(size - 200, 0)].decode(errors="ignore"), "error")
    note = f"The call failed. This is the start of an error of {len(text):,} bytes:"
    return Result(f"{note}\n{start}", is_error=True)


def message_of(result: Result, origin: ToolCall) -> ChatMessage:
    return ChatMessage.from_tool(
        [result.text, result.picture] if result.picture else result.text, origin, result.is_error
    )


def _checked(name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Models give numbers as text and text as numbers, and "" or null for what they leave out."""
    tools = {tool["name"]: tool["parameters"] for tool in DEFINITIONS}
    if name not in tools:
        raise InvalidInputError(f"There is no tool {shown(name)}. Use {', '.join(tools)}.")
    known = tools[name]["properties"]
    given = {key: value for key, value in arguments.items() if value not in (None, "")}
    if name == "search" and arguments.get("query") == "":
        given["query"] = ""
    takes = f"{name} takes {', '.join(known)}."
    if unknown := [key for key in given if key not in known]:
        raise InvalidInputError(f"There is no argument {shown(unknown[0])}: {takes}")
    if missing := [key for key in tools[name]["required"] if key not in given]:
        raise InvalidInputError(f"The argument {shown(missing[0])} is missing: {takes}")
    for key, value in given.items():
        is_count = known[key]["type"] == "integer"
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise InvalidInputError(f"{key} must be {'a number' if is_count else 'a text'}.")
        given[key] = str(value)
        if is_count:
            digits = given[key].strip().removesuffix(".0")
            if not (digits.isdecimal() and len(digits) < 10 and int(digits)):
                raise InvalidInputError(f"{key} must be a whole number from 1.")
            given[key] = int(digits)
    return given
