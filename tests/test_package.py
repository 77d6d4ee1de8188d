"""The shape of the package: its layers, its public names and what importing it loads."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

from make_documents import dot

import filecontent

SOURCE = Path(filecontent.__file__).parent

# From the bottom up. A module imports only from its own row and those below.
LAYERS = [
    "errors limits cancelling",
    "sources data network telemetry keywords",
    "messages",
    "document",
    "workers readers",
    "convert",
    "fit models",
    "providers wire answers request tracing",
    "splitting tools evidence",
    "client store",
    "cli batch integrations __init__ __main__",
]
ROW = {name: row for row, names in enumerate(LAYERS) for name in names.split()}
MODULES = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts): path for path in SOURCE.rglob("*.py")
}

# Methods of the value types, which import when called: those that IPython and Haystack's API
# expect, and `Figure.image`. Also `prepare(cite=True)`, which shows what a client would send.
CALLS_UP = {
    ("client", "integrations"),
    ("messages", "integrations"),
    ("messages", "convert"),
    ("document", "convert"),
    ("request", "evidence"),
}
# Modules whose classes have methods that are written in the modules that use those classes.
METHODS_ELSEWHERE = {"document.model"}


def imports(module):
    """Each module of ours that this one imports, and whether it does so on loading."""
    package = ".".join(["filecontent", *module.split(".")[:-1]])
    tree = ast.parse(MODULES[module].read_text("utf-8"))
    for_types = [
        node
        for branch in tree.body
        if isinstance(branch, ast.If) and ast.unparse(branch.test) == "TYPE_CHECKING"
        for node in branch.body
    ]
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node not in for_types:
            origin = resolve_name("." * node.level + (node.module or ""), package).split(".")
            for alias in node.names if origin[0] == "filecontent" else ():
                paths = ([alias.name], [alias.name, "__init__"], [], ["__init__"])
                names = (".".join(origin[1:] + path) for path in paths)
                yield next(name for name in names if name in MODULES), node in tree.body


def top(module):
    return module.partition(".")[0]


def test_imports_run_down_the_layers():
    upward = {
        (top(module), top(other), on_loading)
        for module in MODULES
        for other, on_loading in imports(module)
        if ROW[top(other)] > ROW[top(module)]
    }
    assert upward == {(*pair, False) for pair in CALLS_UP}


def test_there_is_no_circle_of_imports():
    graph = {
        module: {other for other, _ in imports(module) if (top(module), top(other)) not in CALLS_UP}
        for module in MODULES
    }
    graph["messages.chat_message"].remove("messages.openai_format")
    for module in METHODS_ELSEWHERE:
        graph[module] = {other for other, on_loading in imports(module) if on_loading}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)


def test_a_package_only_exports():
    for module, path in MODULES.items():
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        defined = {n.name for n in nodes if isinstance(n, ast.FunctionDef | ast.ClassDef)}
        assert not module.endswith("__init__") or defined <= {"__getattr__", "__dir__"}, module


def test_converting_leaves_the_application_as_it_was(tmp_path):
    (tmp_path / "a.png").write_bytes(dot())
    program = """
import logging, os, sys, threading, warnings
from filecontent import ChatMessage, FileContent, prepare
def state():
    threads = [one for one in threading.enumerate() if one.name != "filecontent-idle"]
    return warnings.filters[:], dict(os.environ), logging.root.handlers[:], threads
before = state()
files = [FileContent.from_file_path(path) for path in sys.argv[1:]]
prepare([ChatMessage.from_user(content_parts=files)], "ollama/gemma3")
assert state() == before
assert {"PIL", "lxml", "pypdfium2_raw"}.isdisjoint(sys.modules)
"""
    invoice = Path(__file__).parents[1] / "examples" / "invoice.pdf"
    subprocess.run([sys.executable, "-c", program, invoice, tmp_path / "a.png"], check=True)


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
    assert "filecontent.messages.chat_message" in loaded and heavy.isdisjoint(loaded)
