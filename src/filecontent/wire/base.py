"""What every wire format provides, and the spelling that several share."""

from __future__ import annotations

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from ..document import markers
from ..errors import InvalidInputError
from ..fit import Media, Profile, Result, Turn, TurnText, content_of
from ..messages.chat_message import ChatRole
from ..messages.parts import ToolCall
from .body import JoinedText, joined, materialised
from .draft import Draft
from .framing import Framing, ServerSentEvents

Json = dict[str, Any]

SCHEMA_REFUSED = "_schema_refused"
"""A param that is set once the server has rejected the schema."""


@dataclass(slots=True)
class Call:
    """All that a wire format spells."""

    model: str
    turns: list[Turn]
    profile: Profile
    params: Mapping[str, Any]
    stream: bool = False


class Wire(ABC):
    """One API's spelling of requests and replies. It does no I/O."""

    framing: ClassVar[type[Framing]] = ServerSentEvents
    carries: ClassVar[str] = "image/|application/pdf"
    """A pattern for the media types that the API has a spelling for."""
    has_media_results: ClassVar[bool] = True
    """Whether a tool result can hold more than text."""
    has_documents: ClassVar[bool] = False
    """Whether text can go as a document with a title and citations."""
    places: ClassVar[Mapping[str, str]] = {}
    """Where portable parameters go in the body, if not at the top under their own name."""
    stream_params: ClassVar[Json] = {"stream": True}
    call_id_pattern: ClassVar[str] = r"[\w-]{1,40}"
    retried: ClassVar[frozenset[int]] = frozenset({408, 409, 429, *range(500, 600)})
    counts_context: ClassVar[bool] = False
    """Whether the server can be told to refuse a prompt that passes its context."""
    may_ignore_schema: ClassVar[bool] = False
    """Whether the host takes a schema for any model, and drops it for some without a word."""

    def __init__(self, **places: str) -> None:
        """`places` adds those of one host to the API's."""
        self._places = {**self.places, **places}

    def body(self, call: Call) -> Json:
        """The request, with `Base64` leaves for payloads."""
        body = self.conversation(
            _with_schema_in_prompt(call) if self.prompts_schema(call) else call
        )
        for name, value in call.params.items():
            if value is None or name.startswith("_") or (name == "tools" and not value):
                continue
            if name == "stream":
                raise InvalidInputError("To stream, call stream() in place of passing stream=.")
            if name == "schema":
                merge(body, self.schema(value) if self._sends_schema(call) else self.any_json(call))
            elif name == "tools":
                merge(body, self.tools(self._offered_tools(call)))
            else:
                value = [value] if name == "stop" and isinstance(value, str) else value
                *groups, key = self.place(name).split(".")
                nested = {key: value}
                for group in reversed(groups):
                    nested = {group: nested}
                merge(body, nested)
        return body

    def can_enforce(self, call: Call, tools: list[Json], answer: Json | None = None) -> bool:
        """Whether the host takes these schemas, of strict tools and of the answer, together."""
        return call.profile.takes_schema

    def prompts_schema(self, call: Call) -> bool:
        """Whether the answer's schema goes in the prompt, since the host may not enforce it."""
        has_schema = call.params.get("schema") is not None
        return has_schema and (self.may_ignore_schema or not self._sends_schema(call))

    def _sends_schema(self, call: Call) -> bool:
        tools = _strict_schemas(self._offered_tools(call))
        is_refused = call.params.get(SCHEMA_REFUSED)
        return not is_refused and self.can_enforce(call, tools, call.params["schema"])

    def _offered_tools(self, call: Call) -> list[Function | Json]:
        """A tool that cannot be strict still shows the model its schema."""
        tools = [function_of(tool) for tool in call.params.get("tools") or ()]
        if self.can_enforce(call, _strict_schemas(tools)):
            return tools
        return [replace(t, strict=None) if isinstance(t, Function) else t for t in tools]

    def any_json(self, call: Call) -> Json:
        """The part of a body that asks for JSON whose schema is in the prompt."""
        return {}

    def place(self, param: str) -> str:
        return self._places.get(param, param)

    @abstractmethod
    def path(self, model: str, stream: bool) -> str: ...

    @abstractmethod
    def conversation(self, call: Call) -> Json:
        """The body without the caller's parameters."""

    @abstractmethod
    def schema(self, schema: Json) -> Json:
        """The part of a body that asks for JSON of this schema."""

    @abstractmethod
    def tools(self, tools: list[Function | Json]) -> Json:
        """The part of a body that offers these tools. A dict is in the API's own format."""

    @abstractmethod
    def read(self, response: Json, draft: Draft) -> None: ...

    @abstractmethod
    def read_event(self, event: Json, draft: Draft) -> None: ...

    def headers(self, body: Json) -> dict[str, str]:
        """Those that depend on the body."""
        return {}

    def recovery(self, said: str, params: Mapping[str, Any]) -> Mapping[str, Any] | None:
        """The params for one more try, if the server's error (`said`, in lower case) has a remedy.

        A param whose name begins with "_" is the wire's own, and stays out of the body.
        """
        return None

    def continuation(self, draft: Draft) -> Mapping[str, Any] | None:
        """The params to add, if the reply has paused and another request resumes it."""
        return None

    def sdk_kwargs(self, model: str, body: Json) -> Json:
        return materialised(body)  # type: ignore[no-any-return]

    def call_id(self, call: ToolCall) -> str:
        """The call's id if this API allows it, else one made from it that every API allows."""
        # Haystack keeps the Responses API's own id for a call in `extra`.
        given = str((call.extra or {}).get("call_id") or call.id)
        if re.fullmatch(self.call_id_pattern, given, re.ASCII):
            return given
        import hashlib

        return hashlib.sha256(given.encode()).hexdigest()[:9]


@dataclass(frozen=True)
class Function:
    """A tool in no API's format."""

    name: str
    description: str | None
    parameters: Json
    strict: bool | None

    def spelled(self, parameters_key: str = "parameters") -> Json:
        return present(name=self.name, description=self.description) | {
            parameters_key: self.parameters
        }


def function_of(tool: Any) -> Function | Json:
    spec = getattr(tool, "tool_spec", tool)  # Haystack's Tool
    if not isinstance(spec, Mapping):
        raise InvalidInputError("A tool is a dict with a name, a description and parameters.")
    function = spec["function"] if spec.keys() == {"type", "function"} else spec
    if "name" not in function or function.keys() - {"name", "description", "parameters", "strict"}:
        return dict(spec)
    parameters = function.get("parameters") or {"type": "object", "properties": {}}
    return Function(
        function["name"], function.get("description"), parameters, function.get("strict")
    )


def _strict_schemas(tools: list[Function | Json]) -> list[Json]:
    return [tool.parameters for tool in tools if isinstance(tool, Function) and tool.strict]


def _with_schema_in_prompt(call: Call) -> Call:
    """In the system message, so that the turns of a conversation keep a common start."""
    schema = json.dumps(call.params["schema"], ensure_ascii=False, separators=(",", ":"))
    demand = TurnText(
        "Give your answer as JSON only, with no code fence and no other text. "
        f"It must be valid under this JSON Schema:\n{schema}"
    )
    first, *rest = call.turns
    if first.role is ChatRole.SYSTEM:  # many chat templates allow only one
        return replace(call, turns=[replace(first, parts=[*first.parts, demand]), *rest])
    return replace(call, turns=[Turn(ChatRole.SYSTEM, [demand]), *call.turns])


def merge(body: Json, more: Mapping[str, Any]) -> None:
    for key, value in more.items():
        if isinstance(value, Mapping) and isinstance(body.get(key), dict):
            body[key] = dict(body[key])  # it may be the caller's own
            merge(body[key], value)
        else:
            body[key] = value


def present(**fields: Any) -> Json:
    """The fields that have a value."""
    return {key: value for key, value in fields.items() if value is not None}


def labelled(
    parts: Iterable[Any], names_itself: Callable[[Media], bool] = lambda _: False
) -> Iterator[Any]:
    """The parts, with a file's real name before it unless the API has a field for that."""
    for part in parts:
        if isinstance(part, Media) and part.name and not names_itself(part):
            yield TurnText(markers.label(part.name))
        yield part


def has_filename_field(media: Media) -> bool:
    return media.kind == "document" and media.filename == media.name and not media.file_id


def text_of(parts: Iterable[Any], prefix: str = "") -> str | JoinedText:
    pieces = [p for part in parts if isinstance(part, TurnText) for p in ("\n\n", *part.pieces)]
    return joined([prefix, *pieces[1:]])


def result_text(result: Result) -> str | JoinedText:
    """For APIs without an error flag."""
    return text_of(labelled(result.parts), "Error: " if result.error else "")


def system_text(turns: list[Turn]) -> str | JoinedText | None:
    return text_of(p for turn in turns if turn.role is ChatRole.SYSTEM for p in turn.parts) or None


def alternating(
    turns: list[Turn], spell: Callable[[Turn], list[Json]], assistant: str, key: str
) -> list[Json]:
    """For APIs with two roles: no system turns, and neighbours on the same side as one."""
    merged: list[Json] = []
    for turn in turns:
        if turn.role is ChatRole.SYSTEM or not (blocks := spell(turn)):
            continue
        role = assistant if turn.role is ChatRole.ASSISTANT else "user"
        if merged and merged[-1]["role"] == role:
            merged[-1][key] += blocks
        else:
            merged.append({"role": role, key: blocks})
    return merged


def bridged(turns: list[Turn]) -> list[Turn]:
    """For APIs that allow no user turn straight after a tool's."""
    result: list[Turn] = []
    for turn in turns:
        if turn.role is ChatRole.USER and result and result[-1].role is ChatRole.TOOL:
            result.append(Turn(ChatRole.ASSISTANT, [TurnText("I have the tool results.")]))
        result.append(turn)
    return result


def cache_marked(turns: list[Turn], limit: int = 4) -> set[int]:
    """The `id` of each part whose cache mark is sent. Claude allows four; the last cover most."""
    marked = [
        id(part)
        for part in content_of(turns)
        if isinstance(part, TurnText | Media) and part.options and "cache_control" in part.options
    ]
    return set(marked[-limit:])
