"""Which proxy the environment names."""

from __future__ import annotations

import os
from contextlib import suppress
from urllib.parse import urlsplit

from ..errors import InvalidInputError


def proxy_for(url: str) -> str | None:
    """The proxy that HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY give for this URL."""
    if not any(name.lower().endswith("_proxy") for name in os.environ):
        return None  # spares a slow import
    from urllib import request

    parts = urlsplit(url)
    proxies = request.getproxies_environment()
    if request.proxy_bypass_environment(parts.netloc, proxies):  # type: ignore[attr-defined]
        return None
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    return proxy and _checked(proxy if "://" in proxy else f"http://{proxy}")


def _checked(proxy: str) -> str:
    """The errors do not quote it, since it may hold a password."""
    from importlib.util import find_spec

    if proxy.startswith("socks5") and not find_spec("socksio"):
        raise InvalidInputError("The SOCKS proxy in the environment needs: pip install socksio")
    with suppress(ValueError):
        parts = urlsplit(proxy)
        is_usable = parts.scheme in ("http", "https", "socks5", "socks5h") and parts.port != 0
        if is_usable and parts.hostname and parts.hostname.isascii():
            return proxy
    raise InvalidInputError("The proxy in the environment is not a valid http(s) or socks5 URL.")
