"""Each vendor's Files API: putting a file there, streamed, and taking it away."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote, urlsplit

from ..errors import FileRefusedError, ProviderError, shown
from ..fit import Media
from ..network import Response
from ..payload import SLICE_BYTES, Payload
from ..wire import JsonBody
from .server import Server

LIFETIME = 48 * 3600
"""Seconds. Gemini's is fixed at this, and the others are asked for the same."""

_PROCESSING_SECONDS = 600


class _Framed:
    """A payload's raw bytes, between a head and a tail."""

    def __init__(self, payload: Payload, head: bytes = b"", tail: bytes = b"") -> None:
        self._payload, self._head, self._tail = payload, head, tail
        self.size = len(head) + payload.size + len(tail)

    def slices(self, size: int = SLICE_BYTES) -> Iterator[bytes]:
        yield self._head
        yield from self._payload.slices(size)
        yield self._tail


def _files_path(server: Server) -> str:
    return "/v1/files" if server.endpoint.provider in ("anthropic", "mistral") else "/files"


async def upload(server: Server, media: Media) -> str:
    """What requests refer to the file by."""
    send = _upload_resumable if server.endpoint.provider == "gemini" else _upload_form
    with suppress(KeyError, TypeError):
        if isinstance(file_id := await send(server, media), str):
            return file_id
    raise ProviderError("the server gave it no id.")


async def delete(server: Server, file_id: str) -> None:
    url = server.endpoint.url(f"{_files_path(server)}/{quote(file_id.rpartition('/')[2])}")
    try:
        await server.json("DELETE", url)
    except ProviderError as error:
        # Gemini answers 403 for a file that has expired.
        if error.status != 404 and (error.status, server.endpoint.provider) != (403, "gemini"):
            raise


def _form_fields(provider: str, media: Media) -> dict[str, object]:
    if provider == "anthropic":
        return {"expires_in_seconds": LIFETIME}
    if provider == "mistral":  # the unit is not documented; its signed URLs count in hours
        return {"purpose": "ocr", "expiry": LIFETIME // 3600}
    purpose = "vision" if media.kind == "image" else "user_data"
    expiry = {"expires_after[anchor]": "created_at", "expires_after[seconds]": LIFETIME}
    return {"purpose": purpose, **expiry}


async def _upload_form(server: Server, media: Media) -> object:
    boundary = os.urandom(16).hex()
    name = re.sub(r'[<>:"?*\\/|]', "_", media.filename)[-200:]  # what Anthropic allows
    start = f"--{boundary}\r\nContent-Disposition: form-data; name="
    fields = _form_fields(server.endpoint.provider, media)
    head = "".join(f'{start}"{key}"\r\n\r\n{value}\r\n' for key, value in fields.items())
    head += f'{start}"file"; filename="{name}"\r\nContent-Type: {media.mime_type}\r\n\r\n'
    content = _Framed(media.payload, head.encode(), f"\r\n--{boundary}--\r\n".encode())
    headers = {"content-type": f"multipart/form-data; boundary={boundary}"}
    created = await server.json("POST", server.endpoint.url(_files_path(server)), content, headers)
    return created["id"]


async def _upload_resumable(server: Server, media: Media) -> object:
    async def upload_url(response: Response) -> str:
        async with response:
            await response.read()
        return response.headers["x-goog-upload-url"]

    endpoint = server.endpoint
    prefix, _, version = endpoint.parts.path.rpartition("/")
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
    file = (await server.json("POST", url, _Framed(media.payload), headers))["file"]
    waited = 0.0
    while file.get("state") == "PROCESSING" and waited < _PROCESSING_SECONDS:
        pause = min(0.25 + waited / 2, 5)
        await server.runtime.sleep(pause)
        waited += pause
        file = await server.json("GET", endpoint.url(f"/{file['name']}"))
    if file.get("state", "ACTIVE") != "ACTIVE":
        await delete(server, file["name"])
        error = FileRefusedError(f"gemini could not process the upload of {shown(media.filename)}.")
        error.files = (media.filename,)
        raise error
    return file["uri"]
