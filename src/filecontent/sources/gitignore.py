"""What git ignores in a folder, and patterns in its syntax."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InvalidInputError
from .paths import path_error
from .walking import State, state_of

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

    _Layers = list[tuple[Path, GitIgnoreSpec]]
    """Each file of patterns with the folder that they start from, the strongest first."""

# pathspec lets a pattern match all that is under a folder, so "!src" would take back "src/a.key".
# In git it matches one entry. A mark at the end of both path and pattern makes it so.
_FILE, _FOLDER, _EITHER = "\0f", "\0d", "\0?"


def matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    if not (lines := [patterns] if isinstance(patterns, str) else list(patterns)):
        return lambda _: False
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(line.removeprefix("./") for line in lines).match_file
    except (ValueError, re.error) as error:
        raise InvalidInputError(f"A pattern to exclude is malformed: {error}") from None


class Rules:
    """`root` was asked for by name, so it is searched even if it is ignored itself."""

    def __init__(self, root: str, states: dict[str, State | None] | None = None) -> None:
        """`states` is given that of each file of patterns that is looked for."""
        self._states = {} if states is None else states
        self._root = Path(os.path.abspath(root))
        self._layers: dict[Path, _Layers] = {}
        self._folders: dict[Path, bool] = {}

    def ignores(self, path: str, is_folder: bool) -> bool:
        return self._ignores(Path(os.path.abspath(path)), is_folder)

    def _ignores(self, path: Path, is_folder: bool) -> bool:
        if path == self._root or not path.is_relative_to(self._root):
            return False
        folder = path.parent
        if folder not in self._folders:
            self._folders[folder] = self._ignores(folder, True)
        if self._folders[folder]:
            return True
        for base, spec in self._layers_in(folder):
            marked = path.relative_to(base).as_posix() + (_FOLDER if is_folder else _FILE)
            verdict = spec.check_file(marked).include
            if verdict is not None:
                return verdict
        return False

    def _layers_in(self, folder: Path) -> _Layers:
        if folder not in self._layers:
            if os.path.exists(folder / ".git"):
                outer = self._read(_git_folder(folder) / "info" / "exclude", folder)
            elif self._root in folder.parents or _is_in_a_repository(folder):
                outer = self._layers_in(folder.parent)
            else:
                outer = []
            self._layers[folder] = self._read(folder / ".gitignore", folder) + outer
        return self._layers[folder]

    def _read(self, file: Path, base: Path) -> _Layers:
        self._states[str(file)] = state_of(str(file))
        return _read(file, base)


def _read(file: Path, base: Path) -> _Layers:
    if not (text := _text_of(file)):
        return []
    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec([])
    for line in text.split("\n"):
        with suppress(ValueError, re.error):  # git too passes over a malformed pattern
            spec += GitIgnoreSpec.from_lines([_marked(line)])
    return [(base, spec)]


def _marked(line: str) -> str:
    pattern = line if line.endswith("\\ ") else line.rstrip(" ")
    stem = pattern.removesuffix("/")
    inside = "/*" if stem.endswith("/**") else ""
    return stem + inside + (_EITHER if stem == pattern else _FOLDER)


def _is_in_a_repository(folder: Path) -> bool:
    return any(os.path.exists(parent / ".git") for parent in folder.parents)


def _git_folder(repository: Path) -> Path:
    """In a submodule or a linked worktree, `.git` is a file that says where the folder is."""
    own = repository / (_text_of(repository / ".git").removeprefix("gitdir:").strip() or ".git")
    return own / _text_of(own / "commondir").strip()


def _text_of(file: Path) -> str:
    if not os.path.isfile(file):
        return ""
    try:
        return file.read_text("utf-8-sig", "surrogateescape")
    except OSError as error:  # to go on would send what was to be kept back
        raise path_error(error, "read", str(file)) from None
