"""What git ignores in a folder."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from .sources import path_error

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

    _Layers = list[tuple[Path, GitIgnoreSpec]]
    """Each file of patterns with the folder that they start from, the strongest first."""


class Rules:
    """`root` was asked for by name, so no pattern counts that would ignore it as a whole."""

    def __init__(self, root: str) -> None:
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
            verdict = spec.check_file(path.relative_to(base).as_posix() + "/" * is_folder).include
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
        if not (lines := _text_of(file).splitlines()):
            return []
        from pathspec import GitIgnoreSpec

        root = self._root.relative_to(base).as_posix() if base in self._root.parents else None
        valid = []
        for line in lines:
            try:
                alone = GitIgnoreSpec.from_lines([line])
            except ValueError:  # git too passes over a malformed pattern
                continue
            if not (root and alone.match_file(f"{root}/")):
                valid.append(line)
        return [(base, GitIgnoreSpec.from_lines(valid))]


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
