"""The command line's grammar."""

from __future__ import annotations

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from typing import NoReturn, get_args

from .. import __version__
from ..sources.paths import without_secrets
from .terminal import note

EMBEDDED_MODEL = "local/HuggingFaceTB/SmolLM2-360M-Instruct"
MAX_STEPS = 20

_PLACE = "a path, folder or quoted glob, on disk or under s3://, gs:// or az://; an http(s) URL"
_SOURCE = f"{_PLACE}; or - for standard input"


class _UsageError(Exception):
    """Its message may quote any argument."""


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise _UsageError(f"error: {message} (see {self.prog} --help)")


def parse(argv: Sequence[str]) -> Namespace:
    try:
        return _parse(argv)
    except _UsageError as error:
        message = str(error)
    values = [word.partition("=")[2] for word in argv if word.startswith("-")]
    for word in sorted([*argv, *values], key=len, reverse=True):
        if (bare := without_secrets(word)) != word:
            message = message.replace(word, bare).replace(repr(word), repr(bare))
    note(message)
    raise SystemExit(2)


def _parse(argv: Sequence[str]) -> Namespace:
    top = _Parser(prog="filecontent", description="Any file to any model, whole.")
    top.add_argument("--version", action="version", version=f"filecontent {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        parser = commands.add_parser(name, help=summary, description=summary)
        parser.set_defaults(command=name)
        return parser

    ask = command("ask", "Ask a model about files.")
    ask.add_argument("sources", nargs="*", metavar="SOURCE", help=_SOURCE)
    ask.add_argument("question", metavar="QUESTION")
    about = "show the files, requests, tokens and cost; send and save nothing"
    ask.add_argument("--dry-run", action="store_true", help=about)
    _add_conversation(ask)

    chat = command("chat", "Talk with a model about files.")
    chat.add_argument("sources", nargs="*", metavar="SOURCE", help=_SOURCE)
    _add_conversation(chat)

    inspect = command("inspect", "Show what files are and what models would get. Sends nothing.")
    inspect.add_argument("sources", nargs="*", metavar="SOURCE", help=_SOURCE)
    inspect.add_argument("-m", "--model", help="provider/name (default: one of each provider)")
    _add_profile(inspect)
    inspect.add_argument("--max-tokens", type=int, metavar="N", help="the longest reply")
    inspect.add_argument("--json", action="store_true", help="print JSON")
    _add_loading(inspect)

    text = command("text", "Print a file's text, or write that of many to a folder.")
    text.add_argument("sources", nargs="*", metavar="SOURCE", help=_SOURCE)
    about = (
        "a folder for the texts; an existing file, or a name that ends in .md, .markdown, .txt, "
        ".json or .jsonl, takes the text of one source"
    )
    text.add_argument("-o", "--output", metavar="PATH", help=about)
    about = "Markdown (the default), the document as JSON, or its chunks as JSON Lines"
    text.add_argument("--format", choices=("markdown", "json", "chunks"), help=about)
    about = "the longest chunk (default: 512)"
    text.add_argument("--max-tokens", type=int, metavar="N", help=about)
    about = "tokens that a chunk repeats of the one before it (default: 0)"
    text.add_argument("--overlap", type=int, metavar="N", help=about)
    about = "write the pictures to a folder beside the text, and link them (needs -o)"
    text.add_argument("--pictures", action="store_true", help=about)
    _add_strict(text)
    _add_cluster(text)
    _add_loading(text)

    search = command("search", "Find the passages that best match some words.")
    search.add_argument("query", metavar="QUERY")
    search.add_argument("sources", nargs="*", metavar="SOURCE", help=_SOURCE)
    about = "the most passages (default: 10)"
    search.add_argument("-n", "--limit", type=_count, default=10, metavar="N", help=about)
    _add_formats(search, "print CSV")
    _add_loading(search)

    sql = command("sql", "Run a SELECT over the tables in files.")
    sql.add_argument("query", nargs="?", metavar="QUERY", help="in DuckDB's SQL")
    sql.add_argument("sources", nargs="*", metavar="SOURCE", help=_SOURCE)
    about = "list the tables and their columns, in place of a query"
    sql.add_argument("--tables", action="store_true", help=about)
    _add_formats(sql, "print CSV (the default for a query, unless the output is a terminal)")
    _add_loading(sql)

    mcp = command("mcp", "Let an MCP client search, read and query files, over stdio.")
    about = "a folder, file or quoted glob; the client can read nothing else"
    mcp.add_argument("sources", nargs="+", metavar="FOLDER", help=about)
    _add_conversion(mcp)
    _add_folders(mcp)

    batch = command("batch", "Ask the same of many files. Run it again to resume.")
    batch.add_argument("sources", nargs="+", metavar="SOURCE", help=_PLACE)
    batch.add_argument("--prompt", required=True, help="what to ask about each file")
    batch.add_argument("-o", "--output", metavar="FILE", help="the results, as JSON Lines")
    batch.add_argument("--csv", metavar="FILE", help="also write the results as a table")
    about = "also write a page for review, with each value beside its source"
    batch.add_argument("--html", metavar="FILE", help=about)
    about = "take each file in a mail or an archive as a source of its own"
    batch.add_argument("--each-file", action="store_true", help=about)
    about = (
        "show the files, tokens and cost, and what would fail; send and write nothing "
        "(with -o, what is already answered is skipped)"
    )
    batch.add_argument("--dry-run", action="store_true", help=about)
    about = "requests under way at a time (default: 4)"
    batch.add_argument("-j", "--concurrency", type=int, default=4, metavar="N", help=about)
    batch.add_argument("--rpm", type=float, metavar="N", help="requests per minute, at most")
    _add_cluster(batch)
    _add_model(batch)
    _add_sending(batch)
    _add_sources(batch)

    chats = command("chats", "List, show, export or delete saved conversations.")
    actions = ("list", "show", "export", "delete", "delete-uploads")
    chats.add_argument("action", nargs="?", default="list", choices=actions)
    chats.add_argument("name", nargs="?", metavar="NAME")
    _add_model(chats)
    _add_store(chats)

    # argparse lets options stand between positional arguments only without subcommands.
    if argv and argv[0] in commands.choices:
        arguments = commands.choices[argv[0]].parse_intermixed_args(argv[1:])
        if fault := _fault(arguments):
            commands.choices[argv[0]].error(fault)
        return arguments
    return top.parse_args(argv or ["--help"])


def _fault(arguments: Namespace) -> str | None:
    if arguments.command == "batch" and arguments.output is None and not arguments.dry_run:
        return "-o/--output is required, unless --dry-run is given"
    if arguments.command == "sql" and arguments.query is None and not arguments.tables:
        return "give a QUERY, or --tables"
    if getattr(arguments, "accept_lost", None) and not arguments.strict:
        return "--accept-lost says what --strict lets pass: give both"
    if getattr(arguments, "explore", False) and arguments.in_parts:
        return "--explore reads what the question needs, and --in-parts all: give one"
    return None


def _count(given: str) -> int:
    if not given.isdecimal() or not int(given):
        raise ArgumentTypeError("give a whole number from 1")
    return int(given)


def _add_formats(parser: ArgumentParser, about_csv: str) -> None:
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="print JSON")
    formats.add_argument("--csv", action="store_true", help=about_csv)


def _add_conversation(parser: ArgumentParser) -> None:
    about = "continue or start a saved conversation"
    parser.add_argument("-c", "--chat", metavar="NAME", help=about)
    _add_model(parser)
    _add_sending(parser)
    about = "do not ask before --in-parts sends many requests"
    parser.add_argument("-y", "--yes", action="store_true", help=about)
    about = "let the model search, read and query what is too long for it (it may miss things)"
    parser.add_argument("--explore", action="store_true", help=about)
    about = f"with --explore, the most rounds of tool calls for a question (default: {MAX_STEPS})"
    parser.add_argument("--max-steps", type=_count, metavar="N", help=about)
    about = "with --explore, the most tokens for a question, over all its requests"
    parser.add_argument("--max-total-tokens", type=_count, metavar="N", help=about)
    _add_loading(parser)
    _add_store(parser)


def _add_cluster(parser: ArgumentParser) -> None:
    about = "convert on the Dask cluster with this scheduler, such as tcp://host:8786"
    parser.add_argument("--cluster", metavar="ADDRESS", help=about)


def _add_model(parser: ArgumentParser) -> None:
    default = os.environ.get("FILECONTENT_MODEL") or EMBEDDED_MODEL
    about = "provider/name (default: $FILECONTENT_MODEL, or else a small embedded model)"
    parser.add_argument("-m", "--model", default=default, help=about)
    parser.add_argument("--base-url", metavar="URL", help="a server other than the vendor's")


def _add_profile(parser: ArgumentParser) -> None:
    parser.add_argument("--profile", help='what the model accepts: a provider or "compatible"')
    parser.add_argument("--text-only", action="store_true", help="the model reads only text")
    parser.add_argument("--context", type=int, metavar="N", help="the model's context, in tokens")
    about = "any field of the profile, such as max_images=4 (repeatable)"
    parser.add_argument("--profile-field", action="append", metavar="NAME=VALUE", help=about)
    _add_strict(parser)


def _add_strict(parser: ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="refuse a file if any of it is lost")
    about = 'the kinds of loss that --strict lets pass, such as "pictures,formatting"'
    parser.add_argument("--accept-lost", type=_kinds, metavar="KINDS", help=about)


def _kinds(given: str) -> tuple[str, ...]:
    from ..document.losses import LossKind

    kinds = tuple(given.lower().replace(",", " ").split())
    if not kinds or not set(kinds) <= set(get_args(LossKind)):
        raise ArgumentTypeError(f"choose from {', '.join(get_args(LossKind))}")
    return kinds


def _add_sending(parser: ArgumentParser) -> None:
    parser.add_argument("-s", "--system", metavar="TEXT", help="a system message")
    about = "a model parameter, as JSON or else text, such as temperature=0 (repeatable)"
    parser.add_argument("-p", "--param", action="append", metavar="NAME=VALUE", help=about)
    _add_profile(parser)
    parser.add_argument("--max-tokens", type=int, metavar="N", help="the longest reply")
    parser.add_argument("--schema", metavar="FILE", help="a JSON Schema for the answer")
    about = "ask for quotes, check them against the files, and show where they stand"
    parser.add_argument("--cite", action="store_true", help=about)
    parser.add_argument("--upload", action="store_true", help="use the vendor's Files API")
    about = "read what is too long for the model in parts, and combine the answers (costs more)"
    parser.add_argument("--in-parts", action="store_true", help=about)


def _add_loading(parser: ArgumentParser) -> None:
    parser.add_argument("--pages", help='only these pages, slides or sheets, such as "1-5,9"')
    _add_sources(parser)
    parser.epilog = "A locked file's password is read from $FILECONTENT_PASSWORD, or asked for."


def _add_sources(parser: ArgumentParser) -> None:
    about = 'for files whose bytes do not tell, such as "text/csv; charset=cp1251"'
    parser.add_argument("--type", metavar="TYPE", help=about)
    about = 'of the writing in scans and the speech in recordings, such as "ko" (default: detected)'
    parser.add_argument("--language", metavar="CODE", help=about)
    _add_conversion(parser)
    parser.add_argument("--allow-private", action="store_true", help="allow private addresses")
    _add_folders(parser)


def _add_conversion(parser: ArgumentParser) -> None:
    about = "do not recognise the text in scans and pictures"
    parser.add_argument("--no-ocr", dest="ocr", action="store_false", help=about)
    about = "keep conversions here, for later commands (default: $FILECONTENT_CACHE, or none)"
    parser.add_argument("--cache", metavar="FOLDER", help=about)


def _add_folders(parser: ArgumentParser) -> None:
    about = 'in folders and globs, leave out what matches, such as "*.bin" (repeatable)'
    parser.add_argument("--exclude", action="append", default=[], metavar="PATTERN", help=about)
    about = "in folders and globs, also take what .gitignore excludes"
    parser.add_argument("--no-ignore", dest="gitignore", action="store_false", help=about)


def _add_store(parser: ArgumentParser) -> None:
    default = os.environ.get("FILECONTENT_STORE") or _default_store()
    about = (
        "where conversations are saved (default: $FILECONTENT_STORE, or else filecontent/chats.db "
        "under $XDG_DATA_HOME, $LOCALAPPDATA or ~/.local/share)"
    )
    parser.add_argument("--store", default=default, metavar="FILE", help=about)


def _default_store() -> str:
    folder = os.environ.get("XDG_DATA_HOME") or os.environ.get("LOCALAPPDATA") or "~/.local/share"
    return os.path.expanduser(os.path.join(folder, "filecontent", "chats.db"))
