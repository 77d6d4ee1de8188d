"""What a model accepts."""

from __future__ import annotations

import dataclasses
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from ..data.media_types import canonical, names
from ..errors import InvalidInputError, shown
from .catalogue import look_up, media_rules_of, spelled, tokenizer_of
from .context_windows import window_of
from .prices import served_as
from .provider_limits import BY_NAME, LISTENERS, PROVIDERS, SELF_HOSTED, SERVED


@dataclass(frozen=True, kw_only=True)
class Profile:
    """The types, sizes and counts that a model accepts. None means no limit.

    Text is always accepted, so `Profile()` is a text-only model. To change one limit of a
    provider's, use `Profile.of("anthropic/claude-haiku-4-5").replace(max_pages=600)`.
    """

    types: frozenset[str] = frozenset()
    """Media types that the model takes as they are."""
    text_only_types: frozenset[str] = frozenset()
    """Those of `types` of which it may see only the text: a file with pictures is converted."""
    tool_result_types: frozenset[str] = frozenset()
    """Those of `types` that may sit in a tool result. Others follow in a user turn."""
    upload_types: frozenset[str] = frozenset()
    """Those of `types` that can be sent by id, with `upload=True`."""
    options: frozenset[str] = frozenset()
    """The keys of a file's `extra` that the provider knows."""

    max_request_bytes: int | None = None
    """The largest request body, as encoded. All other sizes are of raw bytes."""
    max_pdf_bytes: int | None = None
    """The largest PDF that can be sent inline, in bytes."""
    max_file_bytes: int | None = None
    """The largest inline file that is neither a PDF nor an image, in bytes."""
    max_tool_result_bytes: int | None = None
    """The largest file in a tool result, in bytes."""
    max_pages: int | None = None
    """The most PDF pages that one request can hold."""
    max_documents: int | None = None
    """The most documents that one request can hold."""
    max_images: int | None = None
    """The most images that one request can hold."""
    max_images_per_message: int | None = None
    """The most images that one message can hold."""
    max_image_bytes: int | None = None
    """The largest image, in bytes."""
    max_image_side: int | None = None
    """The longest side of an image, in pixels."""
    max_image_patches: int | None = None
    """The most squares of 32 pixels that may be needed to cover one image."""
    many_images: tuple[int, int] | None = None
    """(count, side): in a request with more images than `count`, each must fit `side`."""
    documents_count_as_images: bool = False
    """Whether documents count toward `many_images`."""
    pages_count_as_images: bool = False
    """Whether PDF pages count toward `max_images`."""
    cite_pdfs: bool = False
    """Whether the model sees a PDF's pictures only when citations are on, as Claude on Bedrock.

    We then turn them on. A `schema` rules citations out, so with one the PDF is converted.
    """
    max_output_tokens: int | None = None
    """The longest reply, which is asked for where the API's own default would cut answers."""
    takes_sampling: bool = True
    """Whether `temperature`, `top_p` and `top_k` may be set."""
    takes_schema: bool = True
    """Whether the host can enforce a JSON Schema. If not, the schema goes in the prompt."""
    schema_limits: tuple[int, int, int] | None = None
    """Claude's most strict tools, optional fields and fields of several types in a request."""
    binds_thinking: bool = False
    """Whether it rejects its earlier thinking if anything before that has changed."""
    needs_user_first: bool = False
    """Whether it refuses a conversation that opens with the assistant."""
    context_tokens: int | None = None
    """The window, which holds the prompt and the reply."""
    max_input_tokens: int | None = None
    """The longest prompt, where that is less than the window however short the reply."""
    refuses_overflow: bool = False
    """Whether the server refuses a longer prompt. If not, only what surely fits is sent.

    The hosted APIs, vLLM, llama.cpp, "ollama/" and "local/" refuse one. LM Studio, Ollama's
    imitation endpoints and OpenRouter's models of up to 8,192 tokens may cut it silently. So, we
    assume, may the server behind your own `Profile(context_tokens=...)`, unless you set this.
    """
    tokenizer: str | None = None
    """Whose way of counting text the estimate follows."""
    media_rules: str | None = None
    """Whose way of counting images, pages, sound and video it follows."""

    def __post_init__(self) -> None:
        for name in ("types", "text_only_types", "tool_result_types", "upload_types"):
            given = getattr(self, name)
            kinds = [given] if isinstance(given, str) else given
            object.__setattr__(self, name, frozenset(canonical(kind) or kind for kind in kinds))
        object.__setattr__(self, "options", frozenset(self.options))
        for name in ("many_images", "schema_limits"):
            object.__setattr__(self, name, (given := getattr(self, name)) and tuple(given))

    @staticmethod
    def of(model: str) -> Profile:
        """The defaults for "provider/name", for a provider, or for "compatible"."""
        provider, _, name = model.partition("/")
        return profile_of(provider, name)

    def replace(self, **changes: Any) -> Self:
        """Returns a copy with these fields changed, as in `profile.replace(max_pages=600)`."""
        return dataclasses.replace(self, **changes)

    @property
    def sees_images(self) -> bool:
        """Whether the model accepts PNG or JPEG images."""
        return names.PNG in self.types or names.JPEG in self.types


@lru_cache(maxsize=256)
def profile_of(provider: str, model_name: str = "") -> Profile:
    if provider not in PROVIDERS:
        known = ", ".join(PROVIDERS)
        raise InvalidInputError(f"There is no profile {shown(provider)}. Choose from: {known}.")
    model_name = served_as(provider, model_name)
    family, model = look_up(model_name)
    if provider == "bedrock" and not model_name:
        family = "claude"
    served = SERVED.get(provider, {})
    usual = _token_fields(provider, model_name) | PROVIDERS[provider]
    if provider in SELF_HOSTED and family not in served:
        return Profile(**usual)
    fields = usual | model.profile_fields() | served.get(family, {})
    for pattern, changes in BY_NAME.get(provider, {}).items():
        fields |= changes if re.search(pattern, spelled(model_name)) else {}
    profile = Profile(**fields)
    if model.reads is None:
        return profile
    return profile.replace(types={kind for kind in profile.types if kind.startswith(model.reads)})


def _token_fields(provider: str, model_name: str) -> dict[str, Any]:
    is_self_hosted = provider in SELF_HOSTED
    window = window_of(provider, model_name)
    return {
        "context_tokens": window.context_tokens,
        "max_input_tokens": window.max_input_tokens,
        "refuses_overflow": not is_self_hosted,
        "tokenizer": tokenizer_of(model_name, is_self_hosted=is_self_hosted),
        "media_rules": media_rules_of(model_name, is_self_hosted=is_self_hosted),
    }


def who_takes(mime_type: str | None) -> list[str]:
    return [model for model in LISTENERS if mime_type in Profile.of(model).types]
