"""Running the model's calls."""

from __future__ import annotations

import json
from collections.abc import Sequence

from ...answers import unfenced
from ...errors import shown
from ...messages.parts import ToolCall
from ...tools import FileTools
from ...tools.file_tools import answer
from ...tools.results import Result
from .transcript import Finding, Transcript

_REPEATED = Result("You made this call before. Use its result, or try another.", is_error=True)


def is_typed_call(text: str, offered: Sequence[str]) -> bool:
    """Whether the whole text is a call in JSON, which the host has passed on as words."""
    bare = text.strip().removeprefix("<tool_call>").removesuffix("</tool_call>").strip()
    try:
        value = json.loads(unfenced(bare) if bare.startswith("```") else bare)
    except (ValueError, RecursionError):
        return False
    call = value[0] if isinstance(value, list) and value else value
    if isinstance(call, dict) and isinstance(call.get("function"), dict):
        call = call["function"]
    return (
        isinstance(call, dict)
        and call.get("name", call.get("tool")) in offered
        and not call.keys().isdisjoint(("arguments", "parameters", "args", "input"))
    )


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
        asked = call.tool_name, call.arguments
        before = [
            finding
            for finding in transcript.findings
            if (finding.call.tool_name, finding.call.arguments) == asked
            and finding.result is not _REPEATED
        ]
        is_new |= not before
        if call.tool_name not in offered:
            problem = f"There is no tool {shown(call.tool_name)}. Use {', '.join(offered)}."
            result = Result(problem, is_error=True)
        elif before and not (before[-1].is_removed or before[-1].result.is_error):
            result = _REPEATED
        else:
            result = answer(tools, *asked, size)
        transcript.entries.append(Finding(call, result))
    return is_new
