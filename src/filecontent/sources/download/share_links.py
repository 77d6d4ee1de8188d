"""Share links lead to a viewer page. These are the URLs of the files behind them."""

from __future__ import annotations

import re
from urllib.parse import parse_qsl, urlencode, urlsplit

_GOOGLE_EXPORTS = {"document": "docx", "spreadsheets": "xlsx", "presentation": "pptx"}
_GOOGLE_VIEWER = r"/(\w+)(?:/u/\d+)?/d/([\w-]{2,})(?:/(?:edit|view|preview|htmlview)?)?"


def direct_url(url: str) -> str:
    """The file behind a Google Docs, Drive, Dropbox or GitHub link; any other URL as it is."""
    link = urlsplit(url)
    host = (link.hostname or "").removeprefix("www.")
    query = dict(parse_qsl(link.query))
    if host in ("docs.google.com", "drive.google.com"):
        key = {name: query[name] for name in ("resourcekey",) if name in query}
        viewer = re.fullmatch(_GOOGLE_VIEWER, link.path)
        kind, file_id = viewer.groups() if viewer else (link.path, query.get("id"))
        if kind in _GOOGLE_EXPORTS:
            export = urlencode({"format": _GOOGLE_EXPORTS[kind], **key})
            return f"https://docs.google.com/{kind}/d/{file_id}/export?{export}"
        if kind in ("file", "/open") and file_id:
            # "confirm" skips the page about files too large to be scanned for viruses.
            wanted = urlencode({"id": file_id, "export": "download", "confirm": "t", **key})
            return f"https://drive.usercontent.google.com/download?{wanted}"
    if host == "dropbox.com" and link.path.startswith(("/s/", "/sh/", "/scl/")):
        return link._replace(query=urlencode(query | {"dl": "1"}), fragment="").geturl()
    if host == "github.com" and (blob := re.fullmatch(r"(/[^/]+/[^/]+)/blob/(.+)", link.path)):
        # Unlike raw.githubusercontent.com, this also resolves files kept in Git LFS.
        return f"https://github.com{blob[1]}/raw/{blob[2]}"
    return url
