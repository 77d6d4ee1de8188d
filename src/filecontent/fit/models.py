"""What is known of each model, whoever serves it.

A name belongs to the first family whose pattern it holds, and gets the first of that family's rows
that matches. The last row is the newest and has no pattern, so a model that is released later gets
it. Patterns are written for names in lower case, with hyphens for dots and colons.
"""

from __future__ import annotations

import re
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
    binds_thinking: bool | None = None

    def profile_fields(self) -> dict[str, Any]:
        columns = zip(self._fields[2:], self[2:], strict=True)
        return {name: value for name, value in columns if value is not None}


class Family(NamedTuple):
    name: str
    pattern: str
    rows: list[Model]


_END = r"\b(?!-\d\d?\b)"  # of a version: a date may follow, but no minor number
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
            Model(r"3-(haiku|sonnet|opus)", **_SMALL, max_output_tokens=4096),
            Model(**_SMALL, max_output_tokens=8192),
        ],
    ),
    Family(
        "claude",
        r"claude",
        [
            # These can write more, but refuse a prompt that leaves no room for all that is asked.
            Model(rf"[a-z]-4(-[01])?{_END}", **_SMALL, max_output_tokens=8192),
            Model(r"-4-5\b", **_SMALL, max_output_tokens=64_000),
            Model(r"-4-6\b", **_LARGE),
            Model(rf"-4-[78]\b|[a-z]-5{_END}|mythos-5-1\b", **_LARGE, takes_sampling=False),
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
    Family("deepseek", r"deepseek", [Model(r"ocr"), Model(reads=_TEXT)]),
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
    Family("glm", r"\bglm", [Model(r"\dv\b"), Model(reads=_TEXT)]),
    Family("minimax", r"minimax", [Model(r"-m[12]\b", _TEXT), Model()]),
    Family("grok", r"grok", [Model(r"grok-(3|code)", _TEXT), Model()]),
    Family("cohere", r"cohere", [Model(r"command-(r|text|light)", _TEXT), Model()]),
    Family("text", r"\btitan\b|jamba|palmyra", [Model(reads=_TEXT)]),
]


def look_up(model_name: str) -> tuple[str | None, Model]:
    """The name of a model's family and its row, which is empty if the family is unknown."""
    name = re.sub(r"[.:_]", "-", model_name.lower())
    for family in FAMILIES:
        if re.search(family.pattern, name):
            return family.name, next(row for row in family.rows if re.search(row.pattern, name))
    return None, Model()
