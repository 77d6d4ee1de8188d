import asyncio

import pytest
from make_documents import docx

from filecontent import AsyncClient, Client, FileContent, Profile, prepare


@pytest.fixture
def plan(tmp_path):
    return FileContent.from_bytes(docx(f"The plan of {tmp_path.name}"), filename="plan.docx")


def entries(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.mark.parametrize("way", ["prepare", "stream", "async", "in parts"])
def test_every_way_to_send_keeps_its_conversions(way, server, plan, tmp_path):
    given = {"profile": Profile(), "cache": tmp_path}
    where = {"base_url": server.url, "api_key": "key", **given}

    async def ask():
        async with AsyncClient("openai-chat/m", **where) as client:
            await client.chat([plan])

    if way == "prepare":
        assert "cache" not in prepare([plan], "openai-chat/m", **given).json()
    elif way == "async":
        asyncio.run(ask())
    else:
        with Client("openai-chat/m", **where) as client:
            list(client.stream([plan])) if way == "stream" else client.ask_in_parts(plan, "What?")
    assert entries(tmp_path)


@pytest.mark.parametrize("count", [lambda it: it.report[0].tokens, lambda it: it.estimate.tokens])
def test_a_count_after_the_fit_keeps_its_conversions(count, plan, tmp_path):
    request = prepare([plan], "openai/m", profile=Profile(types={plan.mime_type}), cache=tmp_path)
    assert not entries(tmp_path)
    assert count(request) and entries(tmp_path)
