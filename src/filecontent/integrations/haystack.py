"""Haystack's own classes, which its components insist on, to and from ours."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, is_dataclass
from functools import partial
from pathlib import Path
from typing import Any

from .. import (
    ChatMessage,
    ChatRole,
    FileContent,
    ImageContent,
    TextContent,
    ToolCall,
    ToolCallResult,
)
from ..convert.cache import Folder
from ..document.losses import LossKind
from ..errors import InvalidInputError, MissingExtraError
from ..fit import Media, Profile, Result, TurnText
from ..messages.parts import Attachment, json_text
from ..providers import provider_of
from ..request import checked_kinds, resolve_profile
from ..tools import results as tool_results
from ..tools.collection import Sources
from ..tools.file_tools import FileTools
from ..wire.base import labelled
from .agent_tools import agent_tools
from .chunking import chunks_with_metadata, loaded
from .fitting import Options, fitted
from .tool_errors import with_tool_errors

try:
    from haystack import Document, component, default_from_dict, default_to_dict
    from haystack.components.converters.utils import normalize_metadata
    from haystack.dataclasses import ByteStream
    from haystack.dataclasses import ChatMessage as HaystackMessage
    from haystack.dataclasses import ImageContent as HaystackImage
    from haystack.dataclasses import TextContent as HaystackText
    from haystack.tools.tool import Tool
except ImportError:
    raise MissingExtraError.of("haystack", "This integration") from None


def to_haystack(message: ChatMessage) -> HaystackMessage:
    """Returns the same message as Haystack's class. `FileFitter` also fits its files to a model."""
    return HaystackMessage.from_dict(message.to_dict())


def from_haystack(message: HaystackMessage) -> ChatMessage:
    """Returns a Haystack message as a filecontent `ChatMessage`, with its files."""
    answer = message.tool_call_result
    if answer and _is_plain_data(answer.result):
        # Haystack lets a tool return a dict or a number, but from 3.6 refuses to serialize it.
        origin = ToolCall.from_dict(answer.origin.to_dict())
        result = ToolCallResult(json_text(answer.result), origin, answer.error)
        return ChatMessage(ChatRole.TOOL, [result], message.name, message.meta)
    return ChatMessage.from_dict(message.to_dict())


def _is_plain_data(result: object) -> bool:
    if isinstance(result, list | tuple):
        return bool(result) and not any(map(is_dataclass, result))
    return not (isinstance(result, str) or is_dataclass(result))


def file_tools(sources: Sources | FileTools) -> list[Tool]:
    """Tools with which an agent outlines, searches, reads, looks at and queries these files.

    The `look` tool returns a picture, which OpenAI's Chat Completions API refuses from a tool, so
    use `OpenAIResponsesChatGenerator`. An agent with these tools cannot be saved with `dumps`.

    Args:
        sources: Files, paths, folders, globs or buckets; or a `FileTools`, for its options.
    """
    return [
        Tool(
            tool.name,
            tool.description,
            tool.parameters,
            function=tool.run,
            async_function=tool.run_async,
            outputs_to_string={"raw_result": True},
        )
        for tool in agent_tools(sources, _returned)
    ]


def _returned(result: tool_results.Result) -> str | list[HaystackText | HaystackImage]:
    if result.is_error:
        raise InvalidInputError(result.text)  # the agent makes it a result that is marked so
    if not (picture := result.picture):
        return result.text
    return [HaystackText(result.text), HaystackImage(picture.base64_data, picture.mime_type)]


@component
class FileFitter:
    """Fits the files in Haystack messages to a model. Put it before the chat generator.

    To load a saved pipeline, pass `allowed_modules=["filecontent.*"]` to `Pipeline.loads`.

    Args:
        model: "provider/name" of the generator's model; `OpenAIChatGenerator` is "openai-chat".
        profile: What the model accepts, as for `prepare`.
        strict: Raise `LostContentError` instead of sending less than all of a file.
        accept_lost: The kinds of loss that `strict` accepts, such as "pictures".
        ocr: As for `prepare`.
        cache: A folder that keeps conversions for later processes.
    """

    def __init__(
        self,
        model: str,
        profile: Profile | str | None = None,
        *,
        strict: bool = False,
        accept_lost: Iterable[LossKind] = (),
        ocr: bool = True,
        cache: Folder | None = None,
    ) -> None:
        self.model = model
        self.profile = profile
        self.strict = strict
        self.accept_lost = sorted(checked_kinds(accept_lost))
        self.ocr = ocr
        self.cache = None if cache is None else os.fspath(cache)
        accepted = resolve_profile(profile, model)
        if not provider_of(model)[0].haystack_sends_sound:
            accepted = accepted.replace(types={t for t in accepted.types if "audio/" not in t})
        self._accepted = accepted

    @component.output_types(messages=list[HaystackMessage], report=list[dict[str, Any]])
    def run(self, messages: list[HaystackMessage]) -> dict[str, Any]:
        """Returns the messages with each file in a form that the model accepts, and the report."""
        history = [from_haystack(message) for message in messages]
        options = Options(self.strict, self.accept_lost, self.ocr, self.cache)
        fit = partial(fitted, model=self.model, profile=self._accepted, options=options)
        turns, report, sent = with_tool_errors(history, fit, strict=self.strict)
        files = [file for message in history for file in message.attachments()]
        originals = [files[number] for number in sent]
        changed = [
            ChatMessage(turn.role, _parts(turn.parts, originals), turn.name, turn.meta or {})
            for turn in turns
        ]
        return {"messages": [*map(to_haystack, changed)], "report": report.to_dicts()}

    def to_dict(self) -> dict[str, Any]:
        """Returns the component's settings, so that a pipeline can be saved."""
        profile: Any = self.profile
        if isinstance(profile, Profile):
            profile = {name: _plain(value) for name, value in asdict(profile).items()}
        options = {name: getattr(self, name) for name in Options._fields}
        return default_to_dict(self, model=self.model, profile=profile, **options)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "FileFitter":
        """Rebuilds the component from the dict that `to_dict` returned."""
        settings = data["init_parameters"]
        if isinstance(settings.get("profile"), dict):
            settings = settings | {"profile": Profile(**settings["profile"])}
        return default_from_dict(cls, data | {"init_parameters": settings})


@component
class FileConverter:
    """Turns files of any type into Haystack documents: chunks, with their places as metadata.

    The metadata holds `source`, `chunk`, `headings`, `places`, `tokens` and any `page_number`. If
    your store takes no lists, drop `headings` and `places`. Losses are logged as warnings.

    Args:
        max_tokens: What no chunk passes, so that no splitter is needed after it.
        overlap: About how many tokens a chunk repeats of the one before it.
        ocr: Whether the text in scans and pictures is recognised.
        cache: A folder that keeps conversions for later processes.
    """

    def __init__(
        self,
        max_tokens: int = 512,
        *,
        overlap: int = 0,
        ocr: bool = True,
        cache: Folder | None = None,
    ) -> None:
        self.max_tokens = max_tokens
        self.overlap = overlap
        self.ocr = ocr
        self.cache = None if cache is None else os.fspath(cache)

    @component.output_types(documents=list[Document])
    def run(
        self,
        sources: list[str | Path | ByteStream],
        meta: dict[str, Any] | list[dict[str, Any]] | None = None,
    ) -> dict[str, Any]:
        """Returns the chunks of these files as documents. A bad file raises an error.

        `meta` is one dict for all the sources, or a list with one for each.
        """
        documents = []
        for source, given in zip(sources, normalize_metadata(meta, len(sources)), strict=True):
            if isinstance(source, ByteStream):
                name, given = source.meta.get("file_path"), source.meta | given
                files: Iterable[FileContent] = [
                    FileContent.from_bytes(
                        source.data,
                        filename=name and os.path.basename(name),
                        mime_type=source.mime_type,
                    )
                ]
            else:
                files = loaded([source])
            chunks = chunks_with_metadata(
                files, self.max_tokens, self.overlap, self.ocr, self.cache
            )
            documents += [Document(content=text, meta=facts | given) for text, facts in chunks]
        return {"documents": documents}


def _plain(value: Any) -> Any:
    if isinstance(value, frozenset):
        return sorted(value)
    return list(value) if isinstance(value, tuple) else value


def _parts(parts: list[Any], originals: Sequence[Attachment]) -> list[Any]:
    return [_part(part, originals) for part in labelled(parts)]


def _part(part: Any, originals: Sequence[Attachment]) -> Any:
    if isinstance(part, TurnText):
        return TextContent(part.text)
    if isinstance(part, Result):
        inner = _parts(part.parts, originals)
        is_text = all(isinstance(item, TextContent) for item in inner)
        result = "\n\n".join(item.text for item in inner) if is_text else inner
        return ToolCallResult(result, part.call, part.error)
    if not isinstance(part, Media):
        return part
    original = originals[part.origin]
    if part.kind == "image":
        detail = part.options.get("detail")
        meta = original.meta if isinstance(original, ImageContent) else {}
        return ImageContent(part.payload.base64, part.mime_type, detail, meta, validation=False)
    extra = original.extra if isinstance(original, FileContent) else {}
    return FileContent.from_payload(part.payload, part.mime_type, part.filename, extra)
