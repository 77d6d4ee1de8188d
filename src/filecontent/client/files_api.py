"""Each vendor's Files API: putting a file there, streamed, and taking it away."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from urllib.parse import quote, urlsplit

from ..data.payload import SLICE_BYTES
from ..errors import FileRefusedError, ProviderError, shown
from ..fit import Media
from ..network import Response
from ..providers.provider import FilesApi
from ..wire import JsonBody
from .server import Server

_PROCESSING_SECONDS = 600


class _Form:
    """A file and its fields, as a multipart body."""

    def __init__(self, media: Media, fields: dict[str, object]) -> None:
        import httpx2

        name = re.sub(r'[<>:"?*\\/|]', "_", media.filename)[-200:]  # what Anthropic allows
        file = (name, BytesIO(media.payload.data), media.mime_type)
        self._encoded = httpx2.Request("POST", "/", data=fields, files={"file": file})
        self.headers = {"content-type": self._encoded.headers["content-type"]}
        self.size = int(self._encoded.headers["content-length"])

    def slices(self, size: int = SLICE_BYTES) -> Iterator[bytes]:
        return iter(self._encoded.stream)  # type: ignore[arg-type]


def _api(server: Server) -> FilesApi:
    api = server.endpoint.provider.files
    assert api, "nothing is uploaded to a provider without a Files API"
    return api


async def upload(server: Server, media: Media) -> str:
    """What requests refer to the file by."""
    api = _api(server)
    with suppress(KeyError, TypeError):
        if fields := api.form:
            form = await server.runtime.work(lambda: _Form(media, fields(media)))
            url = server.endpoint.url(api.path)
            file_id = (await server.json("POST", url, form, form.headers))["id"]
        else:
            file_id = await _upload_resumable(server, media)
        if isinstance(file_id, str):
            return file_id
    raise ProviderError("the server gave it no id.")


async def delete(server: Server, file_id: str) -> None:
    api = _api(server)
    url = server.endpoint.url(f"{api.path}/{quote(file_id.rpartition('/')[2])}")
    try:
        await server.json("DELETE", url)
    except ProviderError as error:
        if error.status not in api.gone:
            raise


async def _upload_resumable(server: Server, media: Media) -> object:
    async def upload_url(response: Response) -> str:
        async with response:
            await response.read()
        return response.headers["x-goog-upload-url"]

    endpoint = server.endpoint
    prefix, _, version = endpoint.base.path.rpartition("/")
    headers = {
        "content-type": "application/json",
        "x-goog-upload-protocol": "resumable",
        "x-goog-upload-command": "start",
        "x-goog-upload-header-content-length": str(media.payload.size),
        "x-goog-upload-header-content-type": media.mime_type,
    }
    about = JsonBody({"file": {"displayName": media.filename[-500:]}})
    start = f"{endpoint.origin}{prefix}/upload/{version}/files"
    given = urlsplit(await server.request("POST", start, about, headers, upload_url))
    # Always to the endpoint's own host: behind a gateway, the reply names Google's.
    url = f"{endpoint.origin}{given.path}?{given.query}".removesuffix("?")
    headers = {"x-goog-upload-offset": "0", "x-goog-upload-command": "upload, finalize"}
    file = (await server.json("POST", url, media.payload, headers))["file"]
    waited = 0.0
    while file.get("state") == "PROCESSING" and waited < _PROCESSING_SECONDS:
        pause = min(0.25 + waited / 2, 5)
        await server.runtime.sleep(pause)
        waited += pause
        file = await server.json("GET", endpoint.url(f"/{file['name']}"))
    if file.get("state", "ACTIVE") != "ACTIVE":
        await delete(server, file["name"])
        error = FileRefusedError(f"The provider could not process {shown(media.filename)}.")
        error.files = (media.filename,)
        raise error
    return file["uri"]
