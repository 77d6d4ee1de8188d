"""Clouds, routers and other hosts that speak an API of one of the main providers."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from urllib.parse import quote, urlsplit

from ..errors import InvalidInputError
from ..wire import Wire, chat_hosts, gemini, openai, openai_chat, openrouter, vertex
from .credentials import AzureCredentials, GoogleCredentials
from .provider import Provider, bearer, from_environment


def _azure_url(url: str) -> str:
    if "{resource}" in url:
        raise InvalidInputError("Azure needs an endpoint: set AZURE_OPENAI_ENDPOINT or base_url.")
    return url


def _azure_path(path: str) -> str:
    """The portal shows a resource's address bare, or with one call's whole path."""
    return re.sub(r"/openai(/(v1|responses|deployments)(/.*)?)?$", "", path) + "/openai/v1"


def _location(variables: tuple[str, ...]) -> str:
    location = from_environment(*variables) or "global"
    if not re.fullmatch(r"[a-z0-9-]+", location):  # it becomes part of a host's name
        raise InvalidInputError(f"{' or '.join(variables)} is not a location such as us-east5.")
    return location


def _vertex_url(locations: tuple[str, ...], url: str) -> str:
    location = _location(locations)
    if location in ("us", "eu"):
        return url.replace("{service}", f"aiplatform.{location}.rep")
    return url.replace("{service}", f"{location}-aiplatform".removeprefix("global-"))


def _vertex_path(
    publisher: str, version: str, projects: tuple[str, ...], locations: tuple[str, ...], path: str
) -> str:
    """A base URL may stop at the host, the version or the location."""
    if "/projects/" not in path:
        if not re.search(r"/v1\w*$", path):
            path += f"/{version}"
        if project := from_environment(*projects):
            path += f"/projects/{quote(project, safe=':')}/locations/{_location(locations)}"
    return f"{path}/publishers/{publisher}"


_PROJECTS, _LOCATIONS = ("GOOGLE_CLOUD_PROJECT",), ("GOOGLE_CLOUD_LOCATION",)
_CLAUDE_PROJECTS = ("ANTHROPIC_VERTEX_PROJECT_ID", *_PROJECTS)
_CLAUDE_LOCATIONS = ("CLOUD_ML_REGION", *_LOCATIONS)

_VERTEX_GEMINI = Provider(
    name="vertex",
    traced_as="gcp.vertex_ai",
    wire=gemini.Gemini(),
    url="https://{service}.googleapis.com",
    url_variables=("GOOGLE_VERTEX_BASE_URL",),
    complete_url=partial(_vertex_url, _LOCATIONS),
    base_path=partial(_vertex_path, "google", "v1beta1", _PROJECTS, _LOCATIONS),
    hosts=r"([a-z0-9-]+-)?aiplatform(\.(us|eu)\.rep)?\.googleapis\.com",
    is_imitated=False,
    headers=lambda key: {"x-goog-api-key": key},
    token_headers=bearer,
    credentials=GoogleCredentials,
)
_VERTEX_EXPRESS = replace(_VERTEX_GEMINI, key_variables=("GOOGLE_API_KEY",))
_VERTEX_CLAUDE = replace(
    _VERTEX_GEMINI,
    wire=vertex.VertexClaude(),
    url_variables=("ANTHROPIC_VERTEX_BASE_URL",),
    complete_url=partial(_vertex_url, _CLAUDE_LOCATIONS),
    base_path=partial(_vertex_path, "anthropic", "v1", _CLAUDE_PROJECTS, _CLAUDE_LOCATIONS),
    headers=bearer,
)


def _vertex_for(model: str) -> Provider:
    if model.startswith("claude"):
        return _VERTEX_CLAUDE
    # Beside a project, a key in the environment was meant for the Gemini API.
    return _VERTEX_GEMINI if from_environment(*_PROJECTS) else _VERTEX_EXPRESS


def _chat_host(name: str, wire: Wire, url: str, key_variable: str) -> Provider:
    return Provider(
        name=name,
        wire=wire,
        url=url,
        hosts=re.escape(urlsplit(url).netloc),
        is_imitated=False,
        key_variables=(key_variable,),
    )


_RECORDS = (
    Provider(
        name="azure",
        traced_as="azure.ai.openai",
        wire=openai.Responses(),
        url="https://{resource}.openai.azure.com",
        url_variables=("AZURE_OPENAI_ENDPOINT",),
        complete_url=_azure_url,
        base_path=_azure_path,
        hosts=r"[\w-]+\.(openai|services\.ai|cognitiveservices)\.azure\.(com|us)",
        is_imitated=False,
        # The v1 API takes a key as it takes a token.
        key_variables=("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"),
        credentials=AzureCredentials,
    ),
    replace(_VERTEX_GEMINI, variant=_vertex_for),
    replace(
        _chat_host(
            "openrouter",
            openrouter.OpenRouter(),
            "https://openrouter.ai/api/v1",
            "OPENROUTER_API_KEY",
        ),
        probe="openrouter",
    ),
    replace(
        _chat_host("xai", openai_chat.OpenAIChat(), "https://api.x.ai/v1", "XAI_API_KEY"),
        traced_as="x_ai",
    ),
    _chat_host("groq", chat_hosts.Groq(), "https://api.groq.com/openai/v1", "GROQ_API_KEY"),
    _chat_host(
        "deepseek", chat_hosts.WithJsonMode(), "https://api.deepseek.com", "DEEPSEEK_API_KEY"
    ),
    _chat_host(
        "together", chat_hosts.Together(), "https://api.together.xyz/v1", "TOGETHER_API_KEY"
    ),
)
HOSTS = {provider.name: provider for provider in _RECORDS}
