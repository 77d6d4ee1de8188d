"""What is known of each model, whoever serves it.

A name belongs to the first family whose pattern it holds, and gets the first of that family's rows
that matches. The last row is the newest and has no pattern, so a model that is released later gets
it. Patterns are written for names in lower case, with hyphens for dots and colons.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple


class Model(NamedTuple):
    """One row. Every column after `reads` is a field of `Profile`; None leaves the provider's."""

    pattern: str = ""
    reads: tuple[str, ...] | None = None
    """How the media types that it reads begin. None: whatever its provider can carry."""
    max_pages: int | None = None
    max_images: int | None = None
    max_images_per_message: int | None = None
    max_output_tokens: int | None = None
    takes_sampling: bool | None = None
    takes_schema: bool | None = None
    binds_thinking: bool | None = None

    def profile_fields(self) -> dict[str, Any]:
        columns = zip(self._fields[2:], self[2:], strict=True)
        return {name: value for name, value in columns if value is not None}


class Family(NamedTuple):
    name: str
    pattern: str
    rows: list[Model]


END = r"\b(?!-\d\d?\b)"  # of a version: a date may follow, but no minor number
_TEXT = ()
_AUDIO = ("audio/",)
_PDF = ("application/pdf",)
_IMAGES_AND_PDF = ("image/", *_PDF)
_SMALL: dict[str, Any] = {"max_pages": 100, "max_images": 100}
_LARGE: dict[str, Any] = {"max_pages": 600, "max_images": 600, "max_output_tokens": 128_000}

FAMILIES = [
    Family(
        "claude-3",
        r"claude-3",
        [
            Model(r"3-(haiku|sonnet|opus)", **_SMALL, max_output_tokens=4096, takes_schema=False),
            Model(**_SMALL, max_output_tokens=8192, takes_schema=False),
        ],
    ),
    Family(
        "claude",
        r"claude",
        [
            # These can write more, but refuse a prompt that leaves no room for all that is asked.
            Model(rf"[a-z]-4(-0)?{END}", **_SMALL, max_output_tokens=8192, takes_schema=False),
            Model(rf"[a-z]-4-1{END}", **_SMALL, max_output_tokens=8192),
            Model(r"-4-5\b", **_SMALL, max_output_tokens=64_000),
            Model(r"-4-6\b", **_LARGE),
            Model(rf"-4-[78]\b|[a-z]-5{END}|mythos-5-1\b", **_LARGE, takes_sampling=False),
            Model(**_LARGE, takes_sampling=False, binds_thinking=True),
        ],
    ),
    Family("gemini-2", r"gemini-(live-)?[12]\b", [Model()]),
    Family("gemini", r"gemini", [Model()]),
    Family("gpt-audio", r"gpt.*audio", [Model(reads=_AUDIO)]),
    Family("gpt-oss", r"gpt-oss", [Model(reads=_TEXT)]),
    Family("gpt-astra", r"gpt.*astra", [Model(r"gpt-6(-[12])?-astra", _IMAGES_AND_PDF), Model()]),
    Family(
        "gpt",
        r"gpt-\d|chatgpt|(^|/)o\d\b|codex",
        [
            Model(r"gpt-3-?5|gpt-4(-32k)?(-0314|-0613)?$|gpt-4-(\d+|turbo)-preview", _TEXT),
            Model(r"o1-(mini|preview)|o3-mini|search-preview", _TEXT),
            Model(reads=_IMAGES_AND_PDF),
        ],
    ),
    Family("nova", r"\bnova\b", [Model(r"micro", _TEXT), Model()]),
    Family("voxtral", r"voxtral", [Model(reads=_AUDIO)]),
    Family(
        "vision",
        r"vlm?\d?\b|vision|llava|idefics",
        [Model(r"llama3-2-vision", max_images_per_message=1), Model()],
    ),
    Family(
        "nemotron",
        r"nemotron",
        [Model(r"nano-12b|omni"), Model(reads=_TEXT)],
    ),
    Family("deepseek", r"deepseek", [Model(r"ocr|(deepseek|v4-1)-flash"), Model(reads=_TEXT)]),
    # Mistral's own API reads a PDF by OCR, for any model.
    Family(
        "mistral-text",
        r"codestral|devstral|mixtral|mistral-(7b|nemo|(small|large)-24)",
        [Model(reads=_PDF)],
    ),
    Family("mistral-3", r"ministral|magistral|mistral-large-3", [Model()]),
    Family("llama", r"llama", [Model(r"3-2-(11|90)b"), Model(r"llama-?[23]", _TEXT), Model()]),
    Family("qwen", r"qwen", [Model(r"omni|audio"), Model(r"qwen(2|3(?!-\d\b))", _TEXT), Model()]),
    Family("kimi", r"kimi", [Model(r"k2(?!-\d\b)", _TEXT), Model()]),
    Family("glm", r"\bglm", [Model(r"\dv\b|5-3-flash"), Model(reads=_TEXT)]),
    Family("minimax", r"minimax", [Model(r"-m[12]\b", _TEXT), Model()]),
    Family("grok", r"grok", [Model(r"grok-(3|code)", _TEXT), Model()]),
    Family("cohere", r"cohere", [Model(r"command-(r|text|light)", _TEXT), Model()]),
    Family("text", r"\btitan\b|jamba|palmyra", [Model(reads=_TEXT)]),
]


_CLAUDE_BEFORE_4_7 = rf"claude-[34]|claude-[a-z]+-4(-[0156])?{END}"
_OPEN_TOKENIZERS = {
    r"gpt-oss": "gpt",
    r"gemma": "gemini",
    r"mistral-?(7b|$|latest)|mixtral": None,  # from before Mistral's present vocabulary
    r"llama-?[34]|smollm3": "llama",
    r"qwen|qwq": "qwen",
    r"smolv?lm": "smollm",
    r"(mi|mini|magi|code|dev)stral|(pix|vox)tral": "mistral",
}
_TOKENIZERS = {
    _CLAUDE_BEFORE_4_7: "claude",
    r"claude": "claude-4.7",
    r"gemini": "gemini",
    r"gpt-3|gpt-4(-turbo|-32k|-\d{4}|$)": None,  # an older vocabulary
    r"gpt-(\d|audio)|chatgpt|(^|/)o\d\b|codex": "gpt",
    **_OPEN_TOKENIZERS,
}
_OPEN_MEDIA_RULES = {r"gemma": "gemma"}
_MEDIA_RULES = {
    _CLAUDE_BEFORE_4_7: "claude",
    r"claude": "claude-4.7",
    r"gemini-(live-)?[12]\b": "gemini-2",
    r"gemini": "gemini",
    r"gpt-(4-1|5)-(mini|nano)|o4-mini|gpt-5-[23]\b": "gpt-5.2",
    r"gpt-4|gpt-audio|chatgpt|(^|/)o[13]\b": "gpt-4o",
    rf"gpt-5(-1)?{END}": "gpt-5",
    r"gpt-5-4\b": "gpt-5.4",
    r"gpt-5-5\b": "gpt-5.5",
    r"gpt-\d": "gpt-5.6",
    r"\bnova\b": "nova",
    r"pixtral": "pixtral",
    **_OPEN_MEDIA_RULES,
    r"(mi|mini|magi|code|dev)stral|(mix|vox)tral": "mistral",
}


def spelled(model_name: str) -> str:
    """A name as the patterns expect it."""
    return re.sub(r"[.:_]", "-", model_name.lower())


def tokenizer_of(model_name: str, *, is_self_hosted: bool) -> str | None:
    """A self-hosted model that bears a closed model's name is some other model."""
    return _first_match(_OPEN_TOKENIZERS if is_self_hosted else _TOKENIZERS, model_name)


def media_rules_of(model_name: str, *, is_self_hosted: bool) -> str | None:
    return _first_match(_OPEN_MEDIA_RULES if is_self_hosted else _MEDIA_RULES, model_name)


def _first_match(table: Mapping[str, str | None], model_name: str) -> str | None:
    name = spelled(model_name)
    return next((value for pattern, value in table.items() if re.search(pattern, name)), None)


def look_up(model_name: str) -> tuple[str | None, Model]:
    """The name of a model's family and its row, which is empty if the family is unknown."""
    name = spelled(model_name)
    for family in FAMILIES:
        if re.search(family.pattern, name):
            return family.name, next(row for row in family.rows if re.search(row.pattern, name))
    return None, Model()
