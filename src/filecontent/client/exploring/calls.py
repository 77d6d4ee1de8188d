"""Running the model's calls."""

from __future__ import annotations

from collections.abc import Sequence

from ...errors import shown
from ...messages.parts import ToolCall
from ...tools import FileTools
from ...tools.file_tools import answer
from ...tools.results import Result
from .transcript import Finding, Transcript

_REPEATED = Result("You made this call before. Use its result, or try another.", is_error=True)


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
