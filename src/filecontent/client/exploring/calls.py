"""Running the model's calls."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ...errors import shown
from ...messages.chat_message import ChatMessage
from ...messages.parts import TextContent, ToolCall
from ...tools import FileTools
from ...tools.file_tools import answer
from ...tools.results import Result
from .transcript import Finding, Transcript

_REPEATED = Result("You made this call before. Use its result, or try another.", is_error=True)
_START = re.compile(r'(?:<tool_call>\s*)?(?:```\w*\s*)?(?:\[\s*)?(?=\{\s*")')
_END = re.compile(r"(?:[\s\]}`]|</tool_call>)*")
_ARGUMENTS = "arguments", "parameters", "args", "input"
_LONGEST_CALL = 10_000


def typed_call(text: str, offered: Sequence[str]) -> tuple[str, ToolCall] | None:
    """The words before a call in JSON that ends a text, and that call. Hosts miss some."""
    for start in _START.finditer(text, max(len(text) - _LONGEST_CALL, 0)):
        try:
            call, end = json.JSONDecoder().raw_decode(text, start.end())
        except (ValueError, RecursionError):
            continue
        call = call["function"] if isinstance(call.get("function"), dict) else call
        name = call.get("name", call.get("tool"))
        arguments = next((call[key] for key in _ARGUMENTS if key in call), None)
        if isinstance(arguments, str):
            with suppress(ValueError, RecursionError):
                arguments = json.loads(arguments)
        if name in offered and isinstance(arguments, dict) and _END.fullmatch(text, end):
            return text[: start.start()].strip(), ToolCall(name, arguments, os.urandom(8).hex())
    return None


def with_typed_call(reply: ChatMessage, offered: Sequence[str]) -> ChatMessage:
    """With such a call as a real one. The words before it may be an answer, or only an apology."""
    if reply.tool_calls or not (found := typed_call(reply.text or "", offered)):
        return reply
    words, call = found
    others = [part for part in reply.parts if not isinstance(part, TextContent)]
    return replace(reply, _content=[*others, *[TextContent(words)] * bool(words), call])


def is_stuck(calls: Sequence[ToolCall], transcript: Transcript) -> bool:
    """Whether the model asks again for just what it got last. Small ones do when they are done."""
    last = transcript.findings[-len(calls) :]
    asked = [(f.call.tool_name, f.call.arguments) for f in last if not f.is_removed]
    is_same = asked == [(call.tool_name, call.arguments) for call in calls]
    return is_same and not any(finding.result.is_error for finding in last)


def run(
    calls: Sequence[ToolCall],
    tools: FileTools,
    offered: Sequence[str],
    size: int,
    transcript: Transcript,
) -> bool:
    """Add the results to the transcript. False if every call had been made before."""
    is_new = False
    for call in calls:
        before = _earlier(call, transcript)
        is_new |= not before
        if call.tool_name not in offered:
            problem = f"There is no tool {shown(call.tool_name)}. Use {', '.join(offered)}."
            result = Result(problem, is_error=True)
        elif before and not (before[-1].is_removed or before[-1].result.is_error):
            result = _REPEATED
        else:
            result = answer(tools, call.tool_name, call.arguments, size)
        transcript.entries.append(Finding(call, result))
    return is_new


def _earlier(call: ToolCall, transcript: Transcript) -> list[Finding]:
    return [
        finding
        for finding in transcript.findings
        if (finding.call.tool_name, finding.call.arguments) == (call.tool_name, call.arguments)
        and finding.result is not _REPEATED
    ]
