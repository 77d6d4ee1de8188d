"""Files as parts of a pydantic-ai prompt, and the capability that fits an agent's."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from ..cancelling import in_thread
from ..convert.cache import Folder
from ..document.losses import LossKind
from ..errors import MissingExtraError
from ..fit import Media, Profile, Report
from ..fit.conversation import as_list
from ..messages.chat_message import ChatRole
from ..messages.files import FileContent
from ..messages.parts import Attachment, TextContent, ToolCall
from ..tools import results as tool_results
from ..tools.collection import Sources
from ..tools.file_tools import FileTools
from .agent_tools import agent_tools
from .fitting import Options, Parts, as_they_are, parts_of
from .history import Entry, Held, HistoryFitter, Kept, Target, classes_of, target_of

try:
    from pydantic_ai import BinaryContent, RunContext, Tool, ToolFailed, UserPromptNode
    from pydantic_ai import messages as theirs
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.models import Model, ModelRequestContext
    from pydantic_ai.models.wrapper import WrapperModel

    from .results import flattened, holds, swapped, unpacked
except ImportError:
    raise MissingExtraError.of("pydantic-ai", "This integration") from None

_PROVIDERS = {
    "google": "gemini",
    "google-gla": "gemini",
    "google-cloud": "vertex",
    "google-vertex": "vertex",
}


def to_pydantic_ai(
    content: Sequence[str | Attachment],
    model: str | None = None,
    *,
    profile: Profile | str | None = None,
    strict: bool = False,
    accept_lost: Iterable[LossKind] = (),
    ocr: bool = True,
    cache: Folder | None = None,
) -> Parts[str | BinaryContent]:
    """A prompt for `Agent.run`, in forms that `model` ("provider/name") accepts.

    Without a model the files stay as they are, for an agent that has a `FileFitter`.
    """
    if model is None:
        return as_they_are(content, str, _stored)
    options = Options(strict, accept_lost, ocr, cache)
    return parts_of(content, model, profile, options, str, _binary)


def file_tools(sources: Sources | FileTools) -> list[Tool[Any]]:
    """Tools with which an agent outlines, searches, reads, looks at and queries these files.

    Args:
        sources: Files, paths, folders, globs or buckets; or a `FileTools`, for its options.
    """
    return [
        Tool.from_schema(tool.run_async, tool.name, tool.description, tool.parameters)
        for tool in agent_tools(sources, _returned)
    ]


def _returned(result: tool_results.Result) -> str | list[str | BinaryContent]:
    if result.is_error:
        raise ToolFailed(result.text)
    return [result.text, _stored(result.picture)] if result.picture else result.text


@dataclass
class FileFitter(AbstractCapability[Any]):
    """Fits every file in an agent's history before each model call. It keeps the originals.

    It takes `FileContent` and the framework's own binary parts, also inside the lists, dicts and
    records that a tool returns. Where an API takes no file in a tool's result, the file follows in
    a user message. URLs and the ids of uploaded files pass through, and count toward no limit.

    Args:
        model: "provider/name", if not that of the agent's model.
        profile: What the model accepts, as for `prepare`.
        strict: Raise `LostContentError` instead of sending less than all of a file.
        accept_lost: The kinds of loss that `strict` accepts, such as "pictures".
        ocr: As for `prepare`.
        cache: A folder that keeps conversions for later processes.
        on_report: Is given the report before each call that has files.
    """

    model: str | None = None
    _: KW_ONLY
    profile: Profile | str | None = None
    strict: bool = False
    accept_lost: Iterable[LossKind] = ()
    ocr: bool = True
    cache: Folder | None = None
    on_report: Callable[[Report], object] | None = None

    def __post_init__(self) -> None:
        options = Options(self.strict, self.accept_lost, self.ocr, self.cache)
        self._fitter = HistoryFitter(self.model, self.profile, options, str, _binary)

    async def before_node_run(self, ctx: RunContext[Any], *, node: Any) -> Any:
        """Turns the files in a prompt into Pydantic AI's own parts. The agent calls this."""
        if isinstance(node, UserPromptNode) and holds(node.user_prompt, _is_ours):
            prompt: Any = node.user_prompt
            node.user_prompt = await in_thread(lambda: _kept(as_list(prompt)))
        return node

    async def after_tool_execute(self, ctx: RunContext[Any], *, result: Any, **_: Any) -> Any:
        """Turns the files that a tool returns into Pydantic AI's parts. The agent calls this."""
        return await in_thread(lambda: _kept(unpacked(result)))

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        """Fits the history's files to the model. The agent calls this before each request."""
        history, target = request_context.messages, _target(request_context.model)
        request_context.messages, report = await in_thread(lambda: self._fitted(history, target))
        if report and self.on_report:
            self.on_report(report)
        return request_context

    def _fitted(
        self, history: Sequence[theirs.ModelMessage], target: Target
    ) -> tuple[list[theirs.ModelMessage], Report]:
        rows = [[_entry(part, at) for part in message.parts] for at, message in enumerate(history)]
        report = self._fitter.fit([entry for row in rows for entry in row if entry], target)
        return [*map(_rebuilt, history, rows)], report


def _rebuilt(message: theirs.ModelMessage, entries: list[Entry | None]) -> theirs.ModelMessage:
    is_changed = any(entry and (entry.fitted or entry.following) for entry in entries)
    if not (is_changed and isinstance(message, theirs.ModelRequest)):
        return message
    parts: list[Any] = []
    following: list[Any] = []
    part: Any
    for part, entry in zip(message.parts, entries, strict=True):
        if entry and entry.has_failed and isinstance(part, theirs.ToolReturnPart):
            part = replace(part, outcome="failed")
        parts.append(replace(part, content=entry.fitted) if entry and entry.fitted else part)
        following += entry.following if entry else []
    if following:
        last = max(at for at, entry in enumerate(entries) if entry and entry.call)
        parts.insert(last + 1, theirs.UserPromptPart(following))
    return replace(message, parts=parts)


def _entry(part: Any, at: int) -> Entry | None:
    """None for a part that has no bearing on the fit."""
    if isinstance(part, theirs.UserPromptPart):
        content = [part.content] if isinstance(part.content, str) else part.content
        return Entry(ChatRole.USER, [*map(_item, content)], at)
    if isinstance(part, theirs.ToolReturnPart | theirs.RetryPromptPart) and part.tool_name:
        items = [*map(_item, flattened(_kept(part.content), theirs.is_multi_modal_content))]
        return Entry(ChatRole.TOOL, items, at, ToolCall(part.tool_name, {}, part.tool_call_id))
    if isinstance(part, theirs.SystemPromptPart):
        return Entry(ChatRole.SYSTEM, [_item(part.content)], at)
    if isinstance(part, theirs.TextPart | theirs.ToolCallPart):
        text = part.content if isinstance(part, theirs.TextPart) else str(part.args)
        return Entry(ChatRole.ASSISTANT, [_item(text)], at)
    return None


def _item(item: Any) -> Held | Kept:
    if not isinstance(item, BinaryContent):
        return Kept.of(item, item if isinstance(item, str) else getattr(item, "content", ""))
    options = item.vendor_metadata or {}
    is_hash = re.fullmatch(r"[0-9a-f]{6}", identifier := item.identifier)
    extra = options.get("filecontent", options)
    return Held(item.data, item.media_type, None if is_hash else identifier, extra, item)


def _is_ours(value: object) -> bool:
    return isinstance(value, Attachment)


def _kept(result: Any) -> Any:
    """With our files in the class that pydantic-ai saves and loads."""
    if isinstance(result, theirs.ToolReturn):
        value, content = _kept(result.return_value), _kept(result.content)
        return replace(result, return_value=value, content=content)
    if not holds(result, lambda value: _is_ours(value) or isinstance(value, BinaryContent)):
        return result
    texts = swapped(result, lambda value: isinstance(value, TextContent), lambda part: part.text)
    return swapped(texts, _is_ours, _stored)


def _stored(file: Attachment) -> BinaryContent:
    options: dict[str, Any] | None
    if isinstance(file, FileContent):
        name, options = file.filename, {"filecontent": file.extra} if file.extra else None
    else:
        name, options = None, {"detail": file.detail} if file.detail else None
    kind = file.mime_type or "application/octet-stream"
    return BinaryContent(file.data, media_type=kind, identifier=name, vendor_metadata=options)


def _binary(media: Media, original: BinaryContent | None = None) -> BinaryContent:
    given = (original and original.vendor_metadata) or {}
    options = {key: value for key, value in given.items() if key != "filecontent"}
    options |= media.options
    return BinaryContent(
        media.payload.data, media_type=media.mime_type, vendor_metadata=options or None
    )


def _target(model: Model) -> Target:
    while isinstance(model, WrapperModel):
        model = model.wrapped
    provider = _PROVIDERS.get(model.system, model.system)
    if provider in ("openai", "azure") and "OpenAIChatModel" in classes_of(model):
        url = model.base_url if provider == "openai" else None
        return target_of("openai-chat", model.model_name, url)
    return target_of(provider, model.model_name, model.base_url)
