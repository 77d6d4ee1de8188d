"""What a downloaded file is called, and what it is."""

from __future__ import annotations

from collections.abc import Mapping
from email.headerregistry import HeaderRegistry
from email.message import Message
from email.utils import collapse_rfc2231_value
from urllib.parse import unquote

from ...data import media_types
from ...data.media_types import names
from ...data.payload import Payload
from ...errors import DownloadError

# Not source code: /index.php and /wiki/Node.js are web pages.
_DATA_EXTENSIONS = (".csv", ".tsv", ".json", ".jsonl", ".txt", ".eml")


def name_from_header(disposition: str) -> str | None:
    try:
        return _stated_name(disposition)
    except (TypeError, ValueError):  # a malformed header is as good as none
        return None


def _stated_name(disposition: str) -> str | None:
    message = Message()
    message["content-disposition"] = disposition
    parameters = message.get_params([], "content-disposition")
    found = [value for key, value in parameters if key == "filename"]
    if not found:
        return None
    # `filename*`, which comes as a tuple, goes before the plain fallback.
    value = next((value for value in found if isinstance(value, tuple)), None)
    if value:
        return _last_segment(collapse_rfc2231_value(value))
    # Servers also encode the plain name, as a URL or as in mail.
    return _last_segment(unquote(str(HeaderRegistry()("x-name", found[0]))))


def name_from_path(raw_path: str) -> str | None:
    # After a semicolon come parameters, session ids among them.
    return _last_segment(unquote(raw_path.rpartition("/")[2].partition(";")[0]))


def better_name(asked_for: str | None, arrived_at: str | None) -> str | None:
    """The name in the caller's URL, unless only a redirect's looks like a file's."""
    if media_types.from_name(arrived_at) and not media_types.from_name(asked_for):
        return arrived_at
    return asked_for


def _last_segment(name: str) -> str | None:
    last = name.replace("\\", "/").rpartition("/")[2]
    last = "".join(c for c in last if c.isprintable()).strip()
    return last if last.strip(".") else None


def type_of(
    payload: Payload, name: str | None, asked_for: list[str | None], headers: Mapping[str, str]
) -> str | None:
    """The file's type, unless a web page came where a name in `asked_for` promised a file."""
    declared = media_types.canonical(headers.get("content-type"))
    named = media_types.from_name(name)
    found = media_types.detect(payload)
    is_page = found == names.HTML or (
        (found, declared) == (names.TEXT, names.HTML) and payload.head(256).lstrip()[:1] == b"<"
    )
    # Servers say text/plain of any text that they do not know, and scripts text/html of any output.
    if named and (declared == names.TEXT or (declared == names.HTML and not is_page)):
        declared = None
    expected = next(filter(None, map(_promised_type, asked_for)), None)
    if is_page and expected not in (None, names.HTML):
        # A text file may open like a page, and many a report "in Excel" is an HTML table.
        is_meant = "attachment" in headers.get("content-disposition", "") or (
            declared != names.HTML and (expected == names.XLS or media_types.is_text(expected))
        )
        if not is_meant:
            kind = media_types.extension(expected).lstrip(".").upper()
            raise DownloadError(
                f"the server sent a web page (HTML), not a {kind} file; the link may need a login"
            )
    return media_types.detect(payload, name, declared)


def _promised_type(name: str | None) -> str | None:
    kind = media_types.from_name(name)
    is_code = kind and kind != names.HTML and media_types.is_text(kind)
    return None if is_code and not str(name).lower().endswith(_DATA_EXTENSIONS) else kind
