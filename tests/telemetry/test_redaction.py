import base64
import random
from urllib.parse import quote

import pytest

from filecontent import redact
from filecontent.telemetry.redaction import redact_message

DATA = random.Random(1).randbytes(1000)
PLAIN = base64.b64encode(DATA).decode()
URL_SAFE = base64.urlsafe_b64encode(DATA).decode().rstrip("=")


@pytest.mark.parametrize(
    "spelt",
    [
        URL_SAFE,
        quote(PLAIN),
        quote(PLAIN, safe=""),
        quote(quote(PLAIN, safe="")),
        quote(base64.encodebytes(DATA), safe=""),
        quote(f"data:image/png;base64,{PLAIN[:120]}", safe=""),
    ],
    ids=range(6),
)
def test_base64_in_any_spelling_is_replaced(spelt):
    cleaned = redact(f"GET /?file={spelt}&page=2")
    assert "Base64 string" in cleaned and len(cleaned) < 90 and cleaned.endswith("&page=2")


def test_short_url_safe_base64_is_replaced_where_a_file_stands():
    assert redact({"base64": URL_SAFE[:42]}) == {"base64": "Base64 string (42 characters)"}


def test_a_servers_error_loses_a_piece_of_base64_but_not_a_long_name():
    name = "us-anthropic-claude-haiku-4-5-20251001-v1-with-a-very-long-suffix"
    assert redact_message(f"{name}: bad {URL_SAFE[:100]}") == f"{name}: bad …"
