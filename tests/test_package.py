"""The shape of the package: its layers, its public names and what importing it loads."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import filecontent

SOURCE = Path(filecontent.__file__).parent

# From the bottom up. A module imports only from its own row and those below.
LAYERS = [
    "errors limits payload media_types sources network download redaction spans",
    "content parts message openai_format",
    "convert",
    "fit wire",
    "request tracing",
    "client store",
    "cli batch integrations notebook __init__ __main__",
]
ROW = {name: row for row, names in enumerate(LAYERS) for name in names.split()}

# Methods that IPython and Haystack's API expect on the value types. They import when called.
CALLS_UP = {
    ("content", "notebook"),
    ("message", "notebook"),
    ("fit", "notebook"),
    ("content", "convert"),
}


def imports(path):
    """Each top-level module of ours that this file imports, and whether it does so on loading."""
    package = ".".join(path.relative_to(SOURCE.parent).parts[:-1])
    tree = ast.parse(path.read_text("utf-8"))
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            targets = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            targets = [f"{module}.{alias.name}" for alias in node.names]
        else:
            continue
        for first, _, rest in (target.partition(".") for target in targets):
            if first == "filecontent":
                name = rest.partition(".")[0]
                yield (name if name in ROW else "__init__"), node in tree.body


def test_imports_run_down_the_layers():
    upward = {
        (own, other, on_loading)
        for path in SOURCE.rglob("*.py")
        for own in [path.relative_to(SOURCE).parts[0].removesuffix(".py")]
        for other, on_loading in imports(path)
        if ROW[other] > ROW[own]
    }
    assert upward == {(*pair, False) for pair in CALLS_UP}


def test_every_public_name_exists():
    assert all(getattr(filecontent, name).__name__ == name for name in filecontent.__all__)
    assert (SOURCE / "py.typed").exists()


def test_the_value_types_load_no_heavy_library():
    program = "import sys; from filecontent import ChatMessage, FileContent; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    heavy = {
        "PIL",
        "asyncio",
        "chardet",
        "http",
        "httpcore2",
        "httpx2",
        "pypdfium2_raw",
        "sqlite3",
        "ssl",
    }
    assert "filecontent.message" in loaded and heavy.isdisjoint(loaded)
