"""Each provider's limits, as the fields of a `Profile`.

Where a provider does not say whether a size counts raw or base64 bytes, the stricter reading is
used. Spreadsheets and text files are in no profile: providers' readers stop at 1,000 rows, or
guess at encodings, so they always go as text.
"""

from __future__ import annotations

from typing import Any

from ..data.media_types import names as t
from .catalogue import END

MB = 10**6
MIB = 2**20


def _as_base64(limit: float) -> int:
    """The raw size whose base64 is within `limit`."""
    return int(limit) // 4 * 3


_BASIC_IMAGES = frozenset({t.PNG, t.JPEG})
_IMAGES = _BASIC_IMAGES | {t.GIF, t.WEBP}
_IMAGES_AND_PDF = _IMAGES | {t.PDF}
_WAV_AND_MP3 = frozenset({t.WAV, t.MP3})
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
_RESPONSES = {
    **_OPENAI,
    "types": _IMAGES_AND_PDF,
    "tool_result_types": _IMAGES_AND_PDF,
    "upload_types": _IMAGES_AND_PDF,
    "max_tool_result_bytes": 15 * MB,
}
_CLAUDE = {
    "types": _IMAGES_AND_PDF,
    "tool_result_types": _IMAGES_AND_PDF,
    "options": _DOCUMENT_OPTIONS | {"title"},
    "max_request_bytes": 32 * MB,
    "max_pdf_bytes": 500 * MB,
    "max_image_bytes": _as_base64(10 * MB),
    "max_image_side": 8000,
    "many_images": (20, 2000),
    "pages_count_as_images": True,
}
_GEMINI = {
    "types": _GEMINI_TYPES,
    "max_request_bytes": 100 * MB,
    "max_pdf_bytes": 50 * MB,
    "max_pages": 1000,
}

PROVIDERS: dict[str, dict[str, Any]] = {
    "openai": _RESPONSES,
    "openai-chat": {**_OPENAI, "types": _IMAGES_AND_PDF | _WAV_AND_MP3, "upload_types": {t.PDF}},
    "azure": {**_RESPONSES, "upload_types": {t.PDF}, "max_images": 50},
    "anthropic": {**_CLAUDE, "upload_types": _IMAGES_AND_PDF, "max_pages": 100, "max_images": 100},
    "gemini": {**_GEMINI, "upload_types": _GEMINI_TYPES, "max_images": 3600},
    "vertex": {**_GEMINI, "max_images": 3000},
    "bedrock": {
        "types": _IMAGES,
        "max_request_bytes": 20 * MB,
        "max_pdf_bytes": _as_base64(4.5 * MB),
        "max_file_bytes": _as_base64(4.5 * MB),
        "max_documents": 5,
        "max_images_per_message": 20,
        "max_image_bytes": _as_base64(5 * MB),
        "max_image_side": 8000,
        "needs_user_first": True,
        "takes_schema": False,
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
    # A PDF for a model that cannot read one would go through OpenRouter's paid OCR.
    "openrouter": {"types": _BASIC_IMAGES | {t.WEBP}, "options": {"detail"}},
    "xai": {"types": _BASIC_IMAGES, "options": {"detail"}, "max_image_bytes": _as_base64(20 * MB)},
    "groq": {
        "types": _IMAGES,
        "max_request_bytes": 20 * MB,
        "max_images": 5,
        "max_image_bytes": _as_base64(4 * MB),
        "takes_schema": False,
    },
    "deepseek": {
        "max_request_bytes": 48 * MIB,
        "max_images": 600,
        "max_image_bytes": _as_base64(32 * MIB),
        "max_image_side": 8192,
        "many_images": (14, 4096),
        "takes_schema": False,
    },
    "together": {"types": _BASIC_IMAGES},
    "ollama": {"types": _BASIC_IMAGES, "refuses_overflow": True},
    "local": {"refuses_overflow": True},
    "compatible": {"types": _BASIC_IMAGES},
}

# Whoever runs one of these names the model, so the name counts only as `SERVED` says.
SELF_HOSTED = ("ollama", "local", "compatible")

_CLAUDE_SCHEMAS = {"schema_limits": (20, 24, 16)}
"""Only Anthropic's own API lifts them, from Claude 5.6."""
_CLAUDE_ON_BEDROCK = {
    "types": _IMAGES_AND_PDF | _WORD,
    "text_only_types": _WORD,
    "tool_result_types": _IMAGES_AND_PDF | _WORD,
    "options": _DOCUMENT_OPTIONS,
    "max_pages": 100,
    "max_images": 100,
    "many_images": (20, 2000),
    "documents_count_as_images": True,
    "pages_count_as_images": True,
    "cite_pdfs": True,
    "needs_user_first": False,
}
_CLAUDE_ON_VERTEX = {
    **_CLAUDE,
    **_CLAUDE_SCHEMAS,
    "max_request_bytes": 30 * MB,
    "max_image_bytes": _as_base64(5 * MB),
    "documents_count_as_images": True,
}
# OpenRouter may pass a request to any of Claude's hosts, so the strictest one's sizes hold.
_CLAUDE_ON_OPENROUTER = {
    **_CLAUDE_ON_VERTEX,
    "tool_result_types": (),
    "options": (),
    "max_request_bytes": 20 * MB,
}
_SINCE_GEMINI_3 = {
    "tool_result_types": _BASIC_IMAGES | {t.WEBP, t.PDF},
    "options": {"media_resolution"},
}
_RESPONSES_WITH_AUDIO = {"types": _IMAGES_AND_PDF | _WAV_AND_MP3 | {t.M4A, t.OGG, t.WEBM_AUDIO}}

# What changes when a provider serves one of the families in models.py.
SERVED: dict[str, dict[str | None, dict[str, Any]]] = {
    "openai": dict.fromkeys(("gpt-audio", "gpt-astra"), _RESPONSES_WITH_AUDIO),
    "openai-chat": {"gpt-astra": {"types": _IMAGES_AND_PDF}},
    "gemini": {
        "gemini": {**_SINCE_GEMINI_3, "types": _GEMINI_TYPES | _WORD, "text_only_types": _WORD}
    },
    "vertex": {
        "gemini": _SINCE_GEMINI_3,
        **dict.fromkeys(("claude", "claude-3"), _CLAUDE_ON_VERTEX),
    },
    "bedrock": {
        "claude": {
            **_CLAUDE_ON_BEDROCK,
            "max_pdf_bytes": None,
            "takes_schema": True,
            **_CLAUDE_SCHEMAS,
        },
        "claude-3": _CLAUDE_ON_BEDROCK,
        "nova": {
            "types": _IMAGES_AND_PDF | _WORD | _VIDEO | {t.MKV},
            "text_only_types": _WORD | {t.PDF},
            "tool_result_types": _IMAGES,
            "max_pdf_bytes": None,
        },
        "voxtral": {"types": _WAV_AND_MP3},
        **{name: {"needs_user_first": False} for name in ("qwen", "glm", "kimi", "mistral-3")},
    },
    "mistral": {"voxtral": {"types": _WAV_AND_MP3 | {t.FLAC, t.OGG, t.WEBM_AUDIO}}},
    "openrouter": {
        **dict.fromkeys(("claude", "claude-3"), _CLAUDE_ON_OPENROUTER),
        **{name: {"types": _IMAGES_AND_PDF} for name in ("gpt", "gpt-astra")},
        **{name: {"types": _WAV_AND_MP3} for name in ("gpt-audio", "voxtral")},
        **{
            name: {**_GEMINI, "types": _BASIC_IMAGES | _WAV_AND_MP3 | {t.WEBP, t.PDF}}
            for name in ("gemini", "gemini-2")
        },
    },
    "ollama": {"vision": {}},
    "local": {"vision": {"types": _BASIC_IMAGES}},
}

# What changes for single models of a host, by patterns as in models.py. All that match apply.
BY_NAME: dict[str, dict[str, dict[str, Any]]] = {
    "anthropic": {rf"claude-[a-z]+-(4\b|5(-[0-5])?{END})": _CLAUDE_SCHEMAS},
    "bedrock": {
        r"qwen3|gemma-3-(12|27)b|\bglm|kimi|minimax-m2|nemotron-nano|\bergo\b": {
            "takes_schema": True
        },
        r"magistral-small|ministral-3|mistral-large-3|voxtral": {"takes_schema": True},
        rf"claude-(fable-5|[a-z]+-4(-[01])?{END})": {"takes_schema": False},
    },
    "groq": {
        r"gpt-oss|kimi-k2|llama-4|qwen3-[68]-|muse-spark-open": {"takes_schema": True},
        r"qwen3-8-": {"max_images": 3, "media_rules": "groq-qwen"},
    },
    "deepseek": {r"flash": {"types": _BASIC_IMAGES}},
}

# One model for each provider or family that takes audio or video, to name in an error.
LISTENERS = ("gemini", "openai-chat/gpt-audio-…", "mistral/voxtral-…", "bedrock/amazon.nova-…")
