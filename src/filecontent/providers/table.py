"""The main providers. A new one is a record here, and its limits in `fit.profiles`."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace

from ..errors import InvalidInputError, shown
from ..fit import Media, Profile, profile_of
from ..wire import Wire, anthropic, bedrock, gemini, mistral, ollama, openai, openai_chat
from .hosts import HOSTS
from .provider import FilesApi, Headers, Provider, bearer, from_environment

UPLOAD_SECONDS = 48 * 3600
"""Gemini keeps a file this long, and the others are asked for the same."""

_IMITATED_CHAT = openai_chat.OpenAIChat()


def _imitated_chat(model: str, profile: Profile) -> Wire | None:
    """OpenAI's models are told by its Files API or, unless called compatible, by name."""
    if profile.upload_types:
        return None
    is_compatible = profile.replace(options=()) == profile_of("compatible")
    return _IMITATED_CHAT if is_compatible or not re.match(r"gpt-[5-9]|o\d", model) else None


def _openai_headers(key: str | None) -> Headers:
    return {
        **bearer(key),
        "openai-organization": key and from_environment("OPENAI_ORG_ID"),
        "openai-project": key and from_environment("OPENAI_PROJECT_ID"),
    }


def _openai_form(media: Media) -> dict[str, object]:
    return {
        "purpose": "vision" if media.kind == "image" else "user_data",
        "expires_after[anchor]": "created_at",
        "expires_after[seconds]": UPLOAD_SECONDS,
    }


def _anthropic_headers(key: str | None) -> Headers:
    # A key goes in both headers, since many imitations read only one.
    api_key = None if key == from_environment("ANTHROPIC_AUTH_TOKEN") else key
    return {**bearer(key), "x-api-key": api_key, "anthropic-version": "2026-10-21"}


def _without_version(path: str) -> str:
    return path.removesuffix("/v1")


def _with_gemini_version(path: str) -> str:
    # The "-latest" aliases exist only in v1beta.
    version = from_environment("GOOGLE_GENAI_API_VERSION") or "v1beta"
    return path if re.search(r"/v1\w*$", path) else f"{path}/{version}"


def _ollama_url(url: str) -> str:
    """OLLAMA_HOST is often only a host."""
    if "://" in url:
        return url
    return f"http://{url}" if re.search(r":\d+", url) else f"http://{url}:11434"


def aws_region() -> str | None:
    if region := from_environment("AWS_REGION", "AWS_DEFAULT_REGION"):
        return region
    with suppress(ImportError):
        import botocore.session

        region = botocore.session.get_session().get_config_variable("region")
    return region


def _bedrock_url(url: str) -> str:
    if "{region}" not in url:
        return url
    if region := aws_region():
        return url.replace("{region}", region)
    raise InvalidInputError("Bedrock needs a region: set AWS_REGION or AWS_DEFAULT_REGION.")


_OPENAI = Provider(
    name="openai",
    wire=openai.Responses(),
    usual_model="gpt-6.1-sol",
    url="https://api.openai.com/v1",
    url_variables=("OPENAI_BASE_URL",),
    hosts=r"(\w+\.)?api\.openai\.com",
    key_variables=("OPENAI_API_KEY",),
    headers=_openai_headers,
    haystack_sends_sound=False,
    files=FilesApi("/files", _openai_form),
    probe="imitation",
)
_RECORDS = (
    _OPENAI,
    replace(
        _OPENAI,
        name="openai-chat",
        traced_as="openai",
        # OpenAI's reasoning models reject `max_tokens`, and most imitations ignore the new name.
        wire=openai_chat.OpenAIChat(max_tokens="max_completion_tokens"),
        imitation_wire=_imitated_chat,
    ),
    Provider(
        name="anthropic",
        wire=anthropic.Anthropic(),
        usual_model="claude-sonnet-5-6",
        url="https://api.anthropic.com",
        url_variables=("ANTHROPIC_BASE_URL",),
        base_path=_without_version,
        hosts=r"api\.anthropic\.com",
        key_variables=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
        headers=_anthropic_headers,
        files=FilesApi("/v1/files", lambda _: {"expires_in_seconds": UPLOAD_SECONDS}),
        probe="imitation",
    ),
    Provider(
        name="gemini",
        traced_as="gcp.gemini",
        wire=gemini.Gemini(),
        usual_model="gemini-3.8-flash",
        url="https://generativelanguage.googleapis.com",
        url_variables=("GOOGLE_GEMINI_BASE_URL",),
        base_path=_with_gemini_version,
        hosts=r"generativelanguage\.googleapis\.com",
        key_variables=("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        headers=lambda key: {"x-goog-api-key": key},
        files=FilesApi("/files", None, gone=(403, 404)),
    ),
    Provider(
        name="bedrock",
        traced_as="aws.bedrock",
        wire=bedrock.Bedrock(),
        usual_model="anthropic.claude-sonnet-5-6",
        url="https://bedrock-runtime.{region}.amazonaws.com",
        url_variables=("AWS_ENDPOINT_URL_BEDROCK_RUNTIME",),
        complete_url=_bedrock_url,
        hosts=r"(.+\.)?bedrock-runtime(-fips)?\.[\w-]+\.(vpce\.)?(amazonaws\.com|api\.aws)",
        key_variables=("AWS_BEARER_TOKEN_BEDROCK",),
        without_key="sign for AWS",
    ),
    Provider(
        name="mistral",
        traced_as="mistral_ai",
        wire=mistral.Mistral(seed="random_seed"),
        usual_model="mistral-medium",
        url="https://api.mistral.ai",
        base_path=_without_version,
        hosts=r"api\.(\w+\.)?mistral\.ai",
        key_variables=("MISTRAL_API_KEY",),
        # The expiry's unit is not documented; Mistral's signed URLs count in hours.
        files=FilesApi("/v1/files", lambda _: {"purpose": "ocr", "expiry": UPLOAD_SECONDS // 3600}),
    ),
    Provider(
        name="ollama",
        wire=ollama.Ollama(),
        usual_model="gemma3",
        url="http://127.0.0.1:11434",
        url_variables=("OLLAMA_HOST",),
        complete_url=_ollama_url,
        base_path=_without_version,
        key_variables=("OLLAMA_API_KEY",),
        without_key="send",
        probe="ollama",
    ),
    Provider(name="local", wire=_IMITATED_CHAT, usual_model="text-only", url=None),
)
PROVIDERS = {provider.name: provider for provider in _RECORDS}


def provider_of(model: str) -> tuple[Provider, str]:
    """The provider and the name in "provider/name"."""
    provider, _, name = str(model).partition("/")
    record = PROVIDERS.get(provider) or HOSTS.get(provider)
    if not record or not name:
        raise InvalidInputError(
            f'A model is "provider/name", such as "anthropic/claude-sonnet-5-6", not '
            f"{shown(str(model))}. The providers are: {', '.join(PROVIDERS | HOSTS)}. "
            'A compatible server is "openai-chat/name" with a base URL.'
        )
    return record.variant(name) if record.variant else record, name
