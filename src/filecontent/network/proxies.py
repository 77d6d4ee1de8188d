"""Whether a URL has a proxy, which a download must know before it connects."""

from __future__ import annotations

import os
import sys
from urllib.parse import urlsplit

import httpcore2

from ..errors import InvalidInputError


def proxy_for(url: str) -> str | None:
    """From the environment or else, on Windows and macOS, from the system's settings."""
    has_settings = sys.platform in ("win32", "darwin")
    if not (has_settings or any(name.lower().endswith("_proxy") for name in os.environ)):
        return None  # spares a slow import
    from urllib.request import getproxies, proxy_bypass

    split, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(split.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(split.netloc):
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    parsed_proxy(proxy)
    return proxy


def parsed_proxy(url: str) -> httpcore2.Proxy:
    """The errors do not quote the URL, since it may hold a password."""
    from importlib.util import find_spec

    import httpx2

    if url.startswith("socks5") and not find_spec("socksio"):
        raise InvalidInputError("The SOCKS proxy that is set needs: pip install socksio")
    try:
        proxy = httpx2.Proxy(url)
        return httpcore2.Proxy(str(proxy.url), proxy.raw_auth)
    except (ValueError, httpx2.InvalidURL):
        raise InvalidInputError(
            "The proxy in the environment or the system's settings is no http or socks5 URL."
        ) from None
