"""Where each provider is, and how a request shows whose it is."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from urllib.parse import SplitResult, unquote, urlsplit

from ..errors import AuthenticationError, InvalidInputError
from ..network import proxy_for
from ..payload import Payload


@dataclass(frozen=True)
class _Vendor:
    url: str
    hosts: str
    """A pattern for the vendor's own hosts. Any other gets the "compatible" profile."""
    url_variables: tuple[str, ...]
    key_variables: tuple[str, ...]


_OPENAI = _Vendor(
    "https://api.openai.com/v1",
    r"(\w+\.)?api\.openai\.com",
    ("OPENAI_BASE_URL",),
    ("OPENAI_API_KEY",),
)
_VENDORS = {
    "openai": _OPENAI,
    "openai-chat": _OPENAI,
    "anthropic": _Vendor(
        "https://api.anthropic.com",
        r"api\.anthropic\.com",
        ("ANTHROPIC_BASE_URL",),
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    ),
    "gemini": _Vendor(
        "https://generativelanguage.googleapis.com",
        r"generativelanguage\.googleapis\.com",
        ("GOOGLE_GEMINI_BASE_URL",),
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    ),
    "bedrock": _Vendor(
        "https://bedrock-runtime.{region}.amazonaws.com",
        r"(.+\.)?bedrock-runtime(-fips)?\.[\w-]+\.(vpce\.)?(amazonaws\.com|api\.aws)",
        ("AWS_ENDPOINT_URL_BEDROCK_RUNTIME",),
        ("AWS_BEARER_TOKEN_BEDROCK",),
    ),
    "mistral": _Vendor(
        "https://api.mistral.ai", r"api\.(\w+\.)?mistral\.ai", (), ("MISTRAL_API_KEY",)
    ),
    "ollama": _Vendor("http://127.0.0.1:11434", ".*", ("OLLAMA_HOST",), ("OLLAMA_API_KEY",)),
}


def _from_environment(*variables: str) -> str | None:
    return next(filter(None, (os.environ.get(name, "").strip() for name in variables)), None)


def aws_region() -> str | None:
    return _from_environment("AWS_REGION", "AWS_DEFAULT_REGION")


@dataclass
class Endpoint:
    provider: str
    parts: SplitResult = field(repr=False)
    key: str | None = field(repr=False)

    @classmethod
    def of(cls, provider: str, base_url: str | None, api_key: str | None) -> Endpoint:
        vendor = _VENDORS[provider]
        url = base_url or _from_environment(*vendor.url_variables) or vendor.url
        endpoint = cls(provider, _split(provider, str(url)), api_key and api_key.strip())
        # A key in the environment was not meant for whatever host the code names.
        if not api_key and (not base_url or endpoint.is_vendors_own or endpoint.is_loopback):
            endpoint.key = _from_environment(*vendor.key_variables)
        return endpoint

    @property
    def host(self) -> str:
        return self.parts.hostname or ""

    @property
    def origin(self) -> str:
        return f"{self.parts.scheme}://{self.parts.netloc.rpartition('@')[2]}"

    @property
    def is_vendors_own(self) -> bool:
        return bool(re.fullmatch(_VENDORS[self.provider].hosts, self.host))

    @property
    def is_loopback(self) -> bool:
        return bool(re.fullmatch(r"localhost|::1|127(\.\d+){3}", self.host))

    @property
    def proxy(self) -> str | None:
        """None for a server on this machine, so that its files stay here."""
        return None if self.is_loopback else proxy_for(self.origin)

    def url(self, path: str) -> str:
        query = self.parts.query and ("&" if "?" in path else "?") + self.parts.query
        return f"{self.origin}{self.parts.path}{path}{query}"

    def secrets(self) -> list[str]:
        values = [pair.partition("=")[2] for pair in self.parts.query.split("&")]
        given = filter(None, (self.key, self.parts.password, self.parts.query, *values))
        return [form for secret in given for form in (secret, unquote(secret))]

    def check_key(self) -> None:
        if self.is_vendors_own and not self.key and self.provider not in ("ollama", "bedrock"):
            raise AuthenticationError(f"There is no key for {self.provider}: {self.key_advice}.")

    @property
    def key_advice(self) -> str:
        if self.is_vendors_own or self.is_loopback:
            return f"set {_VENDORS[self.provider].key_variables[0]} or pass api_key"
        return "pass api_key"

    def headers(self) -> dict[str, str]:
        headers: dict[str, str | None] = {}
        if self.parts.username:
            login = unquote(f"{self.parts.username}:{self.parts.password or ''}")
            headers["authorization"] = "Basic " + Payload(login.encode()).base64
        if self.key and self.provider == "gemini":
            headers["x-goog-api-key"] = self.key
        elif self.key:
            headers["authorization"] = f"Bearer {self.key}"
        if self.provider == "anthropic":
            headers["anthropic-version"] = "2026-10-21"
            if self.key != _from_environment("ANTHROPIC_AUTH_TOKEN"):
                headers["x-api-key"] = self.key  # all that many imitations read
        if self.provider.startswith("openai") and self.key:
            headers["openai-organization"] = _from_environment("OPENAI_ORG_ID")
            headers["openai-project"] = _from_environment("OPENAI_PROJECT_ID")
        return {name: value for name, value in headers.items() if value}


def _split(provider: str, url: str) -> SplitResult:
    """The base URL, with exactly the path that the wire format's paths continue."""
    if "{region}" in url:
        url = url.replace("{region}", aws_region() or _configured_region())
    if provider == "ollama" and "://" not in url:  # OLLAMA_HOST is often only a host
        url = f"http://{url}" if re.search(r":\d+", url) else f"http://{url}:11434"
    try:
        parts = urlsplit(url.replace("//0.0.0.0", "//127.0.0.1"))
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not (is_valid and url.isascii()):
        raise InvalidInputError(f"The base URL for {provider} is not a valid http or https URL.")
    path = parts.path.rstrip("/")
    if provider in ("anthropic", "mistral", "ollama"):
        path = path.removesuffix("/v1")
    elif provider == "gemini" and not re.search(r"/v1\w*$", path):
        # The "-latest" aliases exist only in v1beta.
        path += "/" + (_from_environment("GOOGLE_GENAI_API_VERSION") or "v1beta")
    return parts._replace(path=path)


def _configured_region() -> str:
    try:
        import botocore.session

        region = botocore.session.get_session().get_config_variable("region")
    except ImportError:
        region = None
    if not region:
        raise InvalidInputError("Bedrock needs a region: set AWS_REGION or AWS_DEFAULT_REGION.")
    return str(region)
