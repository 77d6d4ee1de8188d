"""Where a client's requests go, and how they show whose they are."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import partial
from urllib.parse import SplitResult, unquote, urlsplit

from ..data.payload import Payload
from ..errors import AuthenticationError, InvalidInputError, InvalidTypeError
from .headers import KEY_HEADERS, checked_headers, secrets_in
from .provider import Headers, Provider, from_environment


class Endpoint:
    def __init__(
        self,
        provider: Provider,
        model: str,
        base_url: str | None,
        api_key: str | Callable[[], str] | None,
        headers: Mapping[str, str],
    ) -> None:
        url = base_url or from_environment(*provider.url_variables) or provider.url
        self.provider = provider
        self.base = _checked(provider, provider.complete_url(str(url)))
        self.host = self.base.hostname or ""
        self.origin = f"{self.base.scheme}://{self.base.netloc.rpartition('@')[2]}"
        self.is_vendors_own = bool(re.fullmatch(provider.hosts, self.host))
        self.is_loopback = bool(re.fullmatch(r"localhost|::1|127(\.\d+){3}", self.host))
        self._given_headers = checked_headers(headers)
        self.key: str | None = None
        self.authorise: Callable[[], Headers] | None = None
        """Gives the headers that change from request to request. It may block."""
        # Keys and credentials in the environment were not meant for whatever host the code names.
        is_trusted = self.is_vendors_own or self.is_loopback or not base_url
        variables = provider.key_variables if is_trusted else ()
        self.key_advice = f"set {variables[0]} or pass api_key" if variables else "pass api_key"
        if callable(api_key):
            self.authorise = partial(self._headers_from, api_key)
        elif api_key:
            self.key = _checked_key(api_key)
        elif is_trusted and not self.has_key:
            self.key = from_environment(*variables)
            if not self.key and provider.credentials:
                self.authorise = provider.credentials(self.base)
        if self.is_vendors_own and not self.has_key and provider.without_key == "refuse":
            raise AuthenticationError(f"There is no key for {provider.name}: {self.key_advice}.")

    @property
    def has_key(self) -> bool:
        return bool(self.key or self.authorise or KEY_HEADERS & self._given_headers.keys())

    def _headers_from(self, api_key: Callable[[], str]) -> Headers:
        if not (key := _checked_key(api_key())):
            raise AuthenticationError("The function given as api_key returned an empty key.")
        headers = (self.provider.token_headers or self.provider.headers)(key)
        fixed = self.provider.headers(None)
        return {
            name: text
            for name, text in headers.items()
            if not fixed.get(name) and name not in self._given_headers
        }

    def url(self, path: str) -> str:
        query = self.base.query and ("&" if "?" in path else "?") + self.base.query
        return f"{self.origin}{self.base.path}{path}{query}"

    def headers(self) -> dict[str, str]:
        login = {"authorization": f"Basic {_login(self.base)}"} if self.base.username else {}
        own = {name: text for name, text in self.provider.headers(self.key).items() if text}
        return login | own | self._given_headers

    def account(self) -> str:
        """Whose the uploads are. Tokens and other headers may change, so they are no part of it."""
        telling = KEY_HEADERS | self.provider.headers(self.key).keys()
        headers = [pair for pair in self.headers().items() if pair[0] in telling]
        return f"{self.url('')} {sorted(headers)}"

    def secrets(self, proxy: str | None) -> list[str]:
        """All that no error may show. A proxy that answers in the server's place knows its own."""
        values = [pair.partition("=")[2] for pair in self.base.query.split("&")]
        logins = [url for url in (self.base, urlsplit(proxy or "")) if url.username]
        passwords = [url.password or url.username for url in logins]
        values += secrets_in(self._given_headers)
        return list(filter(None, (self.key, *values, *passwords, *map(_login, logins))))


def _checked_key(key: object) -> str:
    if not isinstance(key, str):
        kind = type(key).__name__
        raise InvalidTypeError(f"api_key is a str, or a plain function that gives one, not {kind}.")
    if not (key.strip().isascii() and key.strip().isprintable()):
        raise InvalidInputError("The key must be one line of ASCII text.")
    return key.strip()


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
