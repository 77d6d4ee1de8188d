"""The file tools on a bucket."""

import pytest

from filecontent.errors import MissingFileError
from filecontent.tools import FileTools, listing


def test_a_bucket_is_listed_again_only_after_a_while(store, monkeypatch):
    store.put("in/a.txt", data=b"Apples")
    store.put("in/deploy.txt", data=b"API_KEY=abc123\n")
    tools = FileTools(f"{store.box}/in")
    assert tools.search("apples") and not tools.search("abc123")
    count = len(store.requests)
    assert tools.search("apples") and len(store.requests) == count
    assert "deploy" not in tools.outline()
    store.put("in/a.txt", data=b"Apricots")
    monkeypatch.setattr(listing, "RELIST_SECONDS", 0)
    assert tools.search("apricots")
    with pytest.raises(MissingFileError):
        FileTools(f"{store.box}/in/none.txt")
