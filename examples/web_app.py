"""A chat back end that takes uploads, keeps each conversation and streams the reply.

    pip install fastapi uvicorn python-multipart
    MODEL=anthropic/claude-haiku-4-5 uvicorn --app-dir examples web_app:app
    curl -N localhost:8000/chats/bills -F text="What is due?" -F files=@examples/invoice.pdf

It has no login: whoever knows a conversation's name can go on with it.
"""

import logging
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import FastAPI, File, Form, Request, UploadFile
from fastapi.responses import JSONResponse, StreamingResponse

from filecontent import AsyncClient, AsyncStore, ChatMessage, FileContent, errors

MAX_UPLOAD_BYTES = 20_000_000

client = AsyncClient(os.environ["MODEL"])
store = AsyncStore(os.environ.get("CHATS", "chats.db"))


@asynccontextmanager
async def lifespan(_: FastAPI) -> AsyncIterator[None]:
    async with client, store:
        yield


app = FastAPI(lifespan=lifespan)


@app.post("/chats/{name}")
async def chat(
    name: str, text: Annotated[str, Form()], files: Annotated[Sequence[UploadFile], File()] = ()
) -> StreamingResponse:
    attached = [await FileContent.from_bytes_async(f, max_bytes=MAX_UPLOAD_BYTES) for f in files]
    question = ChatMessage.from_user(content_parts=[*attached, text])
    earlier = await store.load(name) if await store.contains(name) else []
    stream = client.stream([*earlier, question])
    first = await anext(stream, "")  # up to here, an error can still choose the status

    async def reply() -> AsyncIterator[str]:
        async with stream:
            yield first
            async for piece in stream:
                yield piece
        await store.append(name, [question, stream.reply])  # only a whole turn gets here

    return StreamingResponse(reply(), media_type="text/plain")


@app.exception_handler(errors.FileContentError)
async def explain(_: Request, error: errors.FileContentError) -> JSONResponse:
    match error:
        case errors.LimitError() | errors.DoesNotFitError():
            return JSONResponse({"detail": str(error)}, 413)
        case errors.UnsupportedFileError():
            return JSONResponse({"detail": str(error)}, 415)
        case errors.ConversionError() | errors.MissingExtraError():
            pass  # the file may be sound
        case errors.InvalidInputError() | errors.FileRefusedError():
            return JSONResponse({"detail": str(error)}, 422)
    logging.getLogger(__name__).error("A turn failed: %s", error)
    status = 502 if isinstance(error, errors.ProviderError) else 500
    return JSONResponse({"detail": "There is no answer. The fault is on our side."}, status)
