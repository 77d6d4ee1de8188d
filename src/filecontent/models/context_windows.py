"""How many tokens each hosted model takes.

The first row whose pattern a name holds counts; names are spelled as for models.py. A model
without a row has no known window and is left to its server, so that none is refused on a guess.
Where sources differ, the larger number stands.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from .catalogue import END, spelled

K = 1024


class Window(NamedTuple):
    pattern: str = ""
    context_tokens: int | None = None
    max_input_tokens: int | None = None


_CLAUDE = [
    Window(rf"claude-3|claude-[a-z]+-4(-[015])?{END}|claude-4-[a-z]", 200_000),
    Window(r"claude-[a-z]+-(4-[678]|5)\b|claude-mythos-preview", 1_000_000),
]
_SINCE_GPT_4_1 = [
    Window(r"gpt-5(-[123])?-chat", 128_000),
    Window(rf"gpt-5(-[123])?{END}|gpt-5-4-(mini|nano)", 400_000, 272_000),
    Window(r"gpt-5-[45]\b", 1_050_000),
    Window(r"gpt-(5-6|6)\b", 1_050_000, 922_000),
    Window(r"gpt-4-1\b", 1_047_576),
]
_GPT = [
    *_SINCE_GPT_4_1,
    Window(r"gpt-4o|gpt-4-(turbo|\d+-preview)|gpt-audio|\bo1-(mini|preview)", 128_000),
    Window(r"(^|/|ft-)o[134]\b|^codex-mini", 200_000),
    Window(r"gpt-4(-0314|-0613)?$", 8 * K),
    Window(r"gpt-3-5-turbo", 16_385),
]
_GEMINI = [
    Window(r"gemini-([234]\b|helium|(flash|flash-lite|pro)-latest)", K * K),
    Window(r"gemma-3", 128 * K),
    Window(r"gemma-4", 256 * K),
]
_GPT_OSS = Window(r"gpt-oss", 128 * K)
_VOXTRAL = Window(r"voxtral-(small|mini)", 32 * K)
_GROK = [
    Window(r"grok-4(-1)?-fast|grok-4-20\b", 2_000_000),
    Window(r"grok-4-3\b", 1_000_000),
    Window(r"grok-4-[567]\b", 512 * K),
    Window(r"grok-code-fast", 256_000),
]

# An open model's window is its host's choice.
_WINDOWS = {
    "openai": _GPT,
    "openai-chat": _GPT,
    "anthropic": _CLAUDE,
    "gemini": _GEMINI,
    "vertex": [*_CLAUDE, *_GEMINI],
    # A deployment keeps its name when its model is retired, so an old name says nothing.
    "azure": [*_CLAUDE, *_SINCE_GPT_4_1],
    "bedrock": [
        *_CLAUDE,
        *_SINCE_GPT_4_1,
        *_GROK,
        _GPT_OSS,
        _VOXTRAL,
        Window(r"nova-(premier|2)\b|llama4-maverick|kimi-k3\b|glm-5-[34]\b", K * K),
        Window(r"nova-(lite|pro)\b", 300_000),
        Window(r"llama4-scout", 10_000_000),
        Window(r"nova-micro|llama3-[123]-|gemma-3|pixtral-large|deepseek-r1", 128 * K),
        Window(r"deepseek-v3", 160 * K),
        Window(r"qwen3-(235b|coder|next|vl)|kimi-k2|mistral-large-3|devstral-2", 256 * K),
        Window(r"m(ini|agi)stral-(3|small)|nemotron-(nano|super)-3", 256 * K),
        Window(r"glm-(4-7|5$)|minimax-m2-[15]\b", 200 * K),
    ],
    "mistral": [
        _VOXTRAL,
        Window(r"mistral-(large-(4|latest)|5)\b|glm-(5|latest)", K * K),
        Window(r"pixtral|mistral-nemo", 128 * K),
        Window(r"^(mistral-(small|medium|large-(2|3\b))|(mini|magi|code|dev)stral)", 256 * K),
    ],
    "openrouter": [
        Window(r"claude-sonnet-4\b", 1_000_000),
        *_CLAUDE,
        *_GPT,
        *_GEMINI[:1],
        *_GROK,
    ],
    "xai": _GROK,
    "groq": [
        _GPT_OSS,
        Window(r"llama-(3-[13]|4)-|qwen3-(32b|[68]-27b)|muse-spark-open", 128 * K),
        Window(r"minimax-m2-7\b", 192 * K),
    ],
    "deepseek": [Window(r"deepseek-(v4|flash|chat|reasoner)\b", K * K)],
    "together": [_GPT_OSS, Window(r"llama-3-[13]-\d+b-instruct-turbo", 128 * K)],
}


def window_of(provider: str, model_name: str) -> Window:
    name = spelled(model_name)
    return next(
        (row for row in _WINDOWS.get(provider, ()) if re.search(row.pattern, name)), Window()
    )
