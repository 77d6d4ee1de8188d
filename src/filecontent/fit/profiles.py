"""Each provider's limits, as the fields of a `Profile`.

Where a provider does not say whether a size counts raw or base64 bytes, the stricter reading is
used. Spreadsheets and text files are in no profile: providers' readers stop at 1,000 rows, or
guess at encodings, so they always go as text.
"""

from __future__ import annotations

from typing import Any

from ..media_types import names as t

MB = 10**6


def _as_base64(limit: float) -> int:
    """The raw size whose base64 is within `limit`."""
    return int(limit) // 4 * 3


_BASIC_IMAGES = frozenset({t.PNG, t.JPEG})
_IMAGES = _BASIC_IMAGES | {t.GIF, t.WEBP}
_IMAGES_AND_PDF = _IMAGES | {t.PDF}
_WORD = frozenset({t.DOC, t.DOCX})
_VIDEO = frozenset({t.MP4, t.WEBM, t.MOV, t.MPEG, "video/3gpp", "video/x-flv", "video/x-ms-wmv"})
_DOCUMENT_OPTIONS = frozenset({"cache_control", "citations", "context"})
_GEMINI_TYPES = (
    _BASIC_IMAGES
    | {t.WEBP, t.HEIC, t.HEIF, t.PDF, "video/x-msvideo"}
    | {t.WAV, t.MP3, t.AIFF, t.AAC, t.OGG, t.FLAC, t.M4A, t.WEBM_AUDIO}
    | _VIDEO
)

# Responses also takes Word and PowerPoint, but its reader drops their pictures and charts.
_OPENAI = {
    "options": {"detail", "prompt_cache_breakpoint"},
    "max_request_bytes": 50 * MB,
    "max_pdf_bytes": 50 * MB - 1,
    "max_images": 1500,
    "max_image_patches": 30_000,
}

PROVIDERS: dict[str, dict[str, Any]] = {
    "openai": {
        **_OPENAI,
        "types": _IMAGES_AND_PDF,
        "tool_result_types": _IMAGES_AND_PDF,
        "upload_types": _IMAGES_AND_PDF,
        "max_tool_result_bytes": 15 * MB,
    },
    "openai-chat": {**_OPENAI, "types": _IMAGES_AND_PDF | {t.WAV, t.MP3}, "upload_types": {t.PDF}},
    "anthropic": {
        "types": _IMAGES_AND_PDF,
        "tool_result_types": _IMAGES_AND_PDF,
        "upload_types": _IMAGES_AND_PDF,
        "options": _DOCUMENT_OPTIONS | {"title"},
        "max_request_bytes": 32 * MB,
        "max_pdf_bytes": 500 * MB,
        "max_pages": 100,
        "max_images": 100,
        "max_image_bytes": _as_base64(10 * MB),
        "max_image_side": 8000,
        "many_images": (20, 2000),
    },
    "gemini": {
        "types": _GEMINI_TYPES,
        "upload_types": _GEMINI_TYPES,
        "max_request_bytes": 100 * MB,
        "max_pdf_bytes": 50 * MB,
        "max_pages": 1000,
        "max_images": 3600,
    },
    "bedrock": {
        "types": _IMAGES,
        "max_request_bytes": 20 * MB,
        "max_pdf_bytes": _as_base64(4.5 * MB),
        "max_file_bytes": _as_base64(4.5 * MB),
        "max_documents": 5,
        "max_images_per_message": 20,
        "max_image_bytes": _as_base64(5 * MB),
        "max_image_side": 8000,
    },
    "mistral": {
        "types": _IMAGES_AND_PDF,
        "upload_types": {t.PDF},
        "options": {"detail"},
        "max_pdf_bytes": _as_base64(50 * MB),
        "max_pages": 1000,
        "max_images": 8,
        "max_image_bytes": _as_base64(10 * MB),
        "max_image_side": 10_000,
    },
    "ollama": {"types": _BASIC_IMAGES},
    "local": {},
    "compatible": {"types": _BASIC_IMAGES},
}

_MILLION_TOKEN_CLAUDE = r"claude-(opus|sonnet)-4-[6-9](?!\d)|claude-(?!haiku)[a-z]+-[5-9]"

# Changes for the models whose name matches, applied in order.
MODELS: dict[str, list[tuple[str, dict[str, Any]]]] = {
    "openai": [
        (
            r"audio|gpt-6\.3-astra",
            {"types": _IMAGES_AND_PDF | {t.WAV, t.MP3, t.M4A, t.OGG, t.WEBM_AUDIO}},
        ),
    ],
    "anthropic": [(_MILLION_TOKEN_CLAUDE, {"max_pages": 600, "max_images": 600})],
    "gemini": [
        (
            r"gemini-[3-9]",
            {"tool_result_types": _BASIC_IMAGES | {t.WEBP, t.PDF}, "options": {"media_resolution"}},
        ),
        (r"gemini-3", {"types": _GEMINI_TYPES | _WORD, "text_only_types": _WORD}),
    ],
    "bedrock": [
        (
            r"claude|^$",
            {
                "types": _IMAGES_AND_PDF | _WORD,
                "text_only_types": _WORD,
                "tool_result_types": _IMAGES_AND_PDF | _WORD,
                "options": _DOCUMENT_OPTIONS,
                "max_pdf_bytes": None,
                "max_pages": 100,
                "max_images": 100,
                "many_images": (20, 2000),
                "documents_count_as_images": True,
                "cite_pdfs": True,
            },
        ),
        (r"claude-3", {"max_pdf_bytes": _as_base64(4.5 * MB)}),
        (
            r"nova",
            {
                "types": _IMAGES_AND_PDF | _WORD | _VIDEO | {t.MKV},
                "text_only_types": _WORD | {t.PDF},
                "tool_result_types": _IMAGES,
                "max_pdf_bytes": None,
            },
        ),
        (r"voxtral", {"types": {t.WAV, t.MP3}}),
        (
            r"nova-micro|titan|deepseek|llama3-([13]-)?\d+b|llama3-2-[13]b|cohere|jamba|gpt-oss"
            r"|mixtral|mistral-(7b|(small|large)-24)",
            {"types": ()},
        ),
    ],
    "mistral": [
        (r"voxtral", {"types": {t.WAV, t.MP3, t.FLAC, t.OGG, t.WEBM_AUDIO}}),
        (r"codestral|nemo|open-mi[sx]tral", {"types": {t.PDF}}),
    ],
    "ollama": [(r"llama3\.2-vision", {"max_images_per_message": 1})],
    "local": [(r"vlm?\b|vision|llava|idefics", {"types": _BASIC_IMAGES})],
}

# One model for each provider or family that takes audio or video, to name in an error.
LISTENERS = ("gemini", "openai-chat", "mistral/voxtral-…", "bedrock/amazon.nova-…")
