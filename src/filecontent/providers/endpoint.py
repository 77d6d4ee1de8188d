"""Where a client's requests go, and how they show whose they are."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

from ..errors import AuthenticationError, InvalidInputError
from ..payload import Payload
from .provider import Provider, from_environment


class Endpoint:
    def __init__(
        self,
        provider: Provider,
        model: str,
        base_url: str | None,
        api_key: Any,
        headers: Mapping[str, str],
    ) -> None:
        url = base_url or from_environment(*provider.url_variables) or provider.url
        self.provider = provider
        self.base = _checked(provider, provider.complete_url(str(url)))
        self.host = self.base.hostname or ""
        self.origin = f"{self.base.scheme}://{self.base.netloc.rpartition('@')[2]}"
        self.is_vendors_own = bool(re.fullmatch(provider.hosts, self.host))
        self.is_loopback = bool(re.fullmatch(r"localhost|::1|127(\.\d+){3}", self.host))
        self.key = api_key and api_key.strip()
        # A key in the environment was not meant for whatever host the code names.
        is_trusted = self.is_vendors_own or self.is_loopback
        if not api_key and (is_trusted or not base_url):
            self.key = from_environment(*provider.key_variables)
        setting = f"set {provider.key_variables[0]} or " if is_trusted else ""
        self.key_advice = f"{setting}pass api_key"
        if self.is_vendors_own and not self.key and provider.without_key == "refuse":
            raise AuthenticationError(f"There is no key for {provider.name}: {self.key_advice}.")

    def url(self, path: str) -> str:
        query = self.base.query and ("&" if "?" in path else "?") + self.base.query
        return f"{self.origin}{self.base.path}{path}{query}"

    def headers(self) -> dict[str, str]:
        login = {"authorization": f"Basic {_login(self.base)}"} if self.base.username else {}
        return login | {
            name: text for name, text in self.provider.headers(self.key).items() if text
        }

    def secrets(self, proxy: str | None) -> list[str]:
        """All that no error may show. A proxy that answers in the server's place knows its own."""
        values = [pair.partition("=")[2] for pair in self.base.query.split("&")]
        logins = [url for url in (self.base, urlsplit(proxy or "")) if url.username]
        passwords = [url.password or url.username for url in logins]
        return list(filter(None, (self.key, *values, *passwords, *map(_login, logins))))


def _login(url: SplitResult) -> str:
    return Payload(unquote(f"{url.username}:{url.password or ''}").encode()).base64


def _checked(provider: Provider, url: str) -> SplitResult:
    try:
        base = urlsplit(url.replace("//0.0.0.0", "//127.0.0.1"))
        if base.scheme in ("http", "https") and base.hostname and base.port != 0 and url.isascii():
            return base._replace(path=provider.base_path(base.path.rstrip("/")))
    except ValueError:
        pass
    raise InvalidInputError(f"The base URL for {provider.name} is not a valid http or https URL.")
