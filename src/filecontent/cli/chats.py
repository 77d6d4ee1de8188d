"""`filecontent chats`."""

from __future__ import annotations

import json
import os
from argparse import Namespace

from ..errors import InvalidInputError, byte_size
from ..messages.chat_message import ChatMessage
from ..messages.files import FileContent
from ..store import Store
from . import terminal


def run(arguments: Namespace) -> int:
    action, name = arguments.action, arguments.name
    if action in ("show", "export", "delete") and name is None:
        raise InvalidInputError(f"Which conversation? Use: filecontent chats {action} NAME")
    if action == "delete-uploads":
        from ..providers import provider_of

        if provider_of(arguments.model)[0].is_embedded:
            raise InvalidInputError("Whose uploads? Name the provider: -m provider/name")
    if not os.path.exists(os.path.expanduser(arguments.store)):  # looking must not create one
        terminal.note("There are no saved conversations.")
        return 0 if name is None else 1
    with Store(arguments.store) as store:
        if action == "list":
            terminal.write("".join(f"{saved}\n" for saved in store.names()))
        elif action == "show":
            terminal.write("\n".join(map(_described, store.load(name))))
        elif action == "export":
            print(json.dumps([message.to_dict() for message in store.load(name)], indent=2))
        elif action == "delete":
            store.delete(name)
        else:
            from ..client import Client

            with Client(arguments.model, base_url=arguments.base_url, store=store) as client:
                terminal.note(f"Deleted {client.delete_uploads()} uploads from {arguments.model}.")
    return 0


def _described(message: ChatMessage) -> str:
    lines = [f"{message.role}:"]
    for file in message.attachments():
        name = file.filename if isinstance(file, FileContent) else "image"
        lines.append(terminal.one_line(f"[{name}, {file.mime_type}, {byte_size(file.size)}]"))
    lines += [f"[call to {call.tool_name}]" for call in message.tool_calls]
    lines += [r.result for r in message.tool_call_results if isinstance(r.result, str)]
    return "\n".join([*lines, *message.texts, ""])
