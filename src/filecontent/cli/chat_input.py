"""What is typed, pasted or dragged into `filecontent chat`."""

from __future__ import annotations

import glob
import os
import re
import shlex
import sys
from contextlib import suppress

from ..errors import InvalidInputError
from . import terminal

COMMANDS = ("/attach", "/detach", "/help", "/quit")

_PASTE_SECONDS = 0.02
"""Nobody types a key this soon after Enter."""


def is_interactive() -> bool:
    return terminal.is_terminal(sys.stdin)


def set_up_editing() -> None:
    if sys.platform == "win32":  # whose console edits lines itself
        return
    try:
        import readline
    except ImportError:  # Python can be built without it
        return
    found: list[str] = []

    def complete(line: str, index: int) -> str | None:
        if not index:
            found[:] = completions(line)
        return found[index] if index < len(found) else None

    readline.set_completer_delims("")  # a path may hold any character
    readline.set_completer(complete)
    if "libedit" in (readline.__doc__ or ""):
        readline.parse_and_bind("bind ^I rl_complete")
    else:
        readline.parse_and_bind("tab: complete")
        readline.parse_and_bind("set enable-bracketed-paste on")


def read_entry() -> str:
    """A line, or all the lines of a paste. Raises `EOFError` at the end."""
    if not is_interactive():
        if not (line := sys.stdin.buffer.readline()):
            raise EOFError
        return line.decode("utf-8-sig", "surrogateescape").rstrip("\r\n")
    lines = [_typed("> ")]
    # Not every terminal or line editor marks a paste.
    while not lines[0].startswith(COMMANDS) and _is_more_waiting():
        lines.append(_typed("  "))
    return "\n".join(lines)


def _typed(prompt: str) -> str:
    if terminal.is_terminal(sys.stdout):
        return input(prompt)
    print(prompt, end="", file=sys.stderr, flush=True)
    return input()


def _is_more_waiting() -> bool:
    if sys.platform == "win32":
        import msvcrt

        return msvcrt.kbhit()
    from select import select

    return bool(select([sys.stdin], [], [], _PASTE_SECONDS)[0])


def sources_in(text: str) -> list[str]:
    """Words as a shell or a drag quotes them, or one path as it is."""
    if os.path.lexists(whole := _path(text.strip())):
        return [whole]
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters = True, ""
    words.escape = "" if os.sep == "\\" else "\\"
    try:
        return [_path(word) for word in words]
    except ValueError:
        raise InvalidInputError("A quote is not closed. Put such a name in other quotes.") from None


def is_dragged(text: str) -> bool:
    """Whether it is nothing but the full paths of files or folders."""
    with suppress(InvalidInputError):
        paths = sources_in(text)
        return all(os.path.isabs(p) and os.path.basename(p.rstrip("/")) for p in paths) and all(
            map(os.path.exists, paths)
        )
    return False


def _path(word: str) -> str:
    if word.startswith("file:///"):
        from urllib.request import url2pathname

        return url2pathname(word.removeprefix("file://"))
    return os.path.expanduser(word)


def completions(line: str) -> list[str]:
    """Each way to go on with a command, or with the last path after /attach."""
    if not line.startswith("/attach "):
        return [f"{command} " for command in COMMANDS if line and command.startswith(line)]
    *_, last = re.finditer(r""" ((?:\\.|"[^"]*"?|'[^']*'?|[^\s\\"'])*)""", line)
    for closing in ("", '"', "'"):
        with suppress(InvalidInputError):
            start = "".join(sources_in(last[1] + closing))
            paths = sorted(glob.glob(glob.escape(start) + "*"))
            return [line[: last.start(1)] + _spelled(p) for p in paths if terminal.one_line(p) == p]
    return []


def _spelled(path: str) -> str:
    end = os.sep if os.path.isdir(path) else " "
    return re.sub(r"""[\s\\"']""", r"\\\g<0>", path) + end
