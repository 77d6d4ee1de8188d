"""A tool's file that cannot be sent becomes that tool's error.

It stays in the agent's history, so raising would end not only this turn but every later one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ..document import markers
from ..errors import DamagedFileError, DoesNotFitError, FileError, shown
from ..fit import Delivery, Report, Turn
from ..messages.chat_message import ChatMessage
from ..messages.files import FileContent
from ..messages.parts import Attachment, TextContent, ToolCallResult
from ..request import FittedRequest
from ..telemetry.log import log

Fit = Callable[[Sequence[ChatMessage]], FittedRequest]


class Fitted(NamedTuple):
    turns: list[Turn]
    report: Report
    sent: list[int]
    """For each `Media.origin`, the file's number among all those of the history."""


class _File(NamedTuple):
    attachment: Attachment
    number: int
    message: int
    result: ToolCallResult | None

    @property
    def name(self) -> str:
        name = self.attachment.filename if isinstance(self.attachment, FileContent) else None
        return name or f"attachment {self.number + 1}"


def with_tool_errors(messages: Sequence[ChatMessage], fit: Fit, *, strict: bool) -> Fitted:
    """The error of a user's file is still raised, and with `strict` any."""
    files = list(_files(messages))
    reasons: dict[int, str] = {}
    try:
        request = fit(messages)
    except FileError:
        if strict or not any(file.result for file in files):
            raise
        request, reasons = _without_bad_files(messages, files, fit)
    deliveries = iter(request.report)
    report = Report(
        _failure(file, reasons[file.number]) if file.number in reasons else next(deliveries)
        for file in files
    )
    return Fitted(request.turns, report, [it.number for it in files if it.number not in reasons])


def _files(messages: Sequence[ChatMessage]) -> Iterator[_File]:
    number = 0
    for at, message in enumerate(messages):
        for part in message.parts:
            result = part if isinstance(part, ToolCallResult) else None
            for item in result.parts if result else [part]:
                if isinstance(item, Attachment):
                    yield _File(item, number, at, result)
                    number += 1


def _without_bad_files(
    messages: Sequence[ChatMessage], files: list[_File], fit: Fit
) -> tuple[FittedRequest, dict[int, str]]:
    """Also why each was left out, by its number."""
    reasons = {}
    for file in files:
        if file.result:
            try:
                fit([ChatMessage.from_tool([file.attachment], file.result.origin)])
            except FileError as error:
                reasons[file.number] = error.reason
    try:
        return fit(_told(messages, files, reasons)), reasons
    except DoesNotFitError:
        sound = [file for file in files if file.result and file.number not in reasons]
    # They are too much together. Each gets what those before it left, the same in every turn.
    reasons |= {file.number: "" for file in sound}
    fit(_told(messages, files, reasons))  # raises if the tools' files are not the cause
    for file in sound:
        del reasons[file.number]
        try:
            fit(_told(messages, files, reasons)[: file.message + 1])
        except DoesNotFitError as error:
            reasons[file.number] = error.reason
    return fit(_told(messages, files, reasons)), reasons


def _told(
    messages: Sequence[ChatMessage], files: list[_File], reasons: dict[int, str]
) -> list[ChatMessage]:
    """The history with its reason in place of each file that has one."""
    take = iter(files).__next__

    def told(part: Any) -> Any:
        if isinstance(part, ToolCallResult):
            before, after = part.parts, [*map(told, part.parts)]
            # Anthropic takes only text in an error, and with a file left the tool has not failed.
            has_failed = _has_file(before) and not _has_file(after)
            return replace(part, result=after, error=part.error or has_failed)
        if isinstance(part, Attachment) and (file := take()).number in reasons:
            return TextContent(markers.unread(file.name, reasons[file.number]))
        return part

    return [ChatMessage(it.role, [*map(told, it.parts)], it.name, it.meta) for it in messages]


def _has_file(parts: Sequence[TextContent | Attachment]) -> bool:
    return any(isinstance(part, Attachment) for part in parts)


def _failure(file: _File, reason: str) -> Delivery:
    log.warning("%s from a tool cannot be sent: the model is told why", shown(file.name))
    try:
        size = file.attachment.payload.size
    except DamagedFileError:  # its base64 is not valid
        size = 0
    facts = file.name, file.attachment.mime_type, size, file.message
    return Delivery(*facts, "error", 0, [], [f"all of it: {reason}"])
