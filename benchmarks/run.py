"""Times filecontent beside its peers, and prints the tables of docs/performance.md.

    python benchmarks/run.py [WORD...]    only the rows whose title holds one of the words
    python benchmarks/run.py floors       only the rows that have a floor

Run it in an environment with the "test" extra. The peers are installed in one of their own.
It exits with 1 if a floor is missed. Worker processes count as ours.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import inputs
from held_out import FILINGS

HERE = Path(__file__).parent
WORK = Path(os.environ.get("FILECONTENT_BENCHMARK_DIR", HERE.parent / ".venv-benchmarks"))
SENDERS = "openai haystack langchain pydantic_ai"
READERS = "xberg markitdown"
HEAVY = "48MP.jpg 1000-pages.pdf 200000-rows.xlsx report.docx"

# The title, the measure with its arguments, and the peers.
AGAINST_PEERS = [
    ("held-out filings to text, CPU a page", "filings cpu", "xberg"),
    ("held-out filings to text, wall time a page", "filings wall", "xberg"),
    ("20 MB PDF, disk to reply", "send 20MB.pdf", SENDERS),
    ("its added peak memory (MB)", "added_memory 20MB.pdf", SENDERS),
    ("100 KB PDF, disk to reply", "send 100KB.pdf", SENDERS),
    ("10 turns over a 5 MB PDF", "send 5MB.pdf 10", SENDERS),
    ("cold process: import, load, send", "cold 100KB.pdf", SENDERS),
    ("stream: 100 KB PDF, 500 events", "stream 100KB.pdf", "openai"),
    ("async: one 100 KB PDF", "send_async 100KB.pdf 1", "openai"),
    ("async: 32 concurrent 10 MB PDFs", "send_async 10MB.pdf 32", "openai"),
    ("async: their longest stall of the loop", "stall 10MB.pdf 32", "openai"),
    ("send a 1,000-message history", "long_history 1000", "openai"),
    ("import the value types", "importing", "haystack"),
    ("`from_file_path`, 100 KB", "from_file_path 100KB.pdf", "haystack"),
    ("`from_file_path`, 20 MB", "from_file_path 20MB.pdf", "haystack"),
    ("validate base64, 100 KB", "validate 100KB.pdf", "haystack"),
    ("validate base64, 20 MB", "validate 20MB.pdf", "haystack"),
    ("`from_url`, 100 KB", "from_url 100KB.pdf", "haystack"),
    ("`from_url`, 20 MB", "from_url 20MB.pdf", "haystack"),
    ("`to_dict`, 1,000 messages", "to_dict 1000", "haystack"),
    ("`from_dict`, 1,000 messages", "from_dict 1000", "haystack"),
    ("`to_dict` of a loaded 20 MB file", "to_dict 1 20MB.pdf", "haystack"),
    ("`from_file_path` and `to_dict`, 20 MB", "load_to_dict 20MB.pdf", "haystack"),
    ("save turn 50, with a 20 MB file", "saved save 20MB.pdf", "haystack"),
    ("load those 50 turns", "saved load 20MB.pdf", "haystack"),
    ("corpus to text, CPU", "corpus_cpu", READERS),
    ("corpus phrases missed (count)", "corpus_phrases_missed", READERS),
    ("200,000-row sheet to text", "text 200000-rows.xlsx", "xberg"),
    ("command: `--help`", "command --help", "markitdown"),
    ("command: `text` of 10 pages", "command text 10-pages.pdf", "markitdown"),
]

# How many times quicker than the best peer we must be, and how much memory a file may add.
SPEED_FLOORS = {"send 20MB.pdf": 6, "send 100KB.pdf": 2, "cold 100KB.pdf": 3.5}
MEMORY_FLOORS = {"added_memory 20MB.pdf": 1.25}

PDFS = ("100KB.pdf", "2MB.pdf", "20MB.pdf")
PROVIDERS = ("openai", "openai-chat", "anthropic", "gemini", "mistral")
SPLITS = [
    ("1000-pages.pdf", "anthropic/claude-haiku-4-5"),
    ("1000-pages.pdf", "ollama/m"),
    ("200000-rows.xlsx", "anthropic/claude-haiku-4-5"),
]
# The title, the measure with a place for the size, and the sizes.
ALONE = [
    *((f"{p} body: 0.1, 2, 20 MB", f"body {p}/m streamed {{}}", PDFS) for p in PROVIDERS),
    ("bedrock body: 0.1, 2, 10 MB", "body bedrock/claude streamed {}", (*PDFS[:2], "10MB.pdf")),
    ("ollama body: 0.5, 5, 48 megapixels", "body ollama/m streamed {}MP.jpg", (0.5, 5, 48)),
    ("`Request.json()`: 0.1, 2, 20 MB", "body openai/m json {}", PDFS),
    ("`sdk_kwargs()`: 0.1, 2, 20 MB", "body anthropic/m sdk {}", PDFS),
    ("`from_url`: 0.1, 2, 20 MB", "from_url {}", PDFS),
    ("send a history: 10, 100, 1,000 messages", "long_history {}", (10, 100, 1000)),
    ("photo to 2,000 pixels: 0.5, 5, 48 megapixels", "fit first {}MP.jpg", (0.5, 5, 48)),
    ("5-megapixel photos to Claude: 1, 10, 100", "many_images {}", (1, 10, 100)),
    ("PDF to text: 10, 100, 1,000 pages", "text {}-pages.pdf", (10, 100, 1000)),
    ("sheet to text: 2,000, 20,000, 200,000 rows", "text {}-rows.xlsx", (2000, 20_000, 200_000)),
    *(
        (
            f"`split` of {name} for {model}, % added to reading: 8k, 200k tokens",
            f"splitting {name} {model} {{}}",
            (8192, 200_000),
        )
        for name, model in SPLITS
    ),
    ("four heavy files: first turn, later turn", f"fit {{}} {HEAVY}", ("first", "later")),
    ("async: longest stall while converting those", "stall_converting {}", (HEAVY,)),
    ("command: `inspect`, 0.1, 2, 20 MB", "command inspect {}", PDFS),
    ("command: `ask`, 0.1, 2, 20 MB", "command ask {} Why?", PDFS),
    ("20 million cells to text, peak memory (MB)", "text_memory {}", ("20M-cells.ods",)),
    (
        "120-megapixel JPEG, peak memory (MB): Claude, GPT",
        "photo_memory 120MP.jpg {}",
        ("anthropic/claude-sonnet-5-6", "openai/gpt-6.1-sol"),
    ),
    ("batch, peak memory (MB): 50, 500, 5,000 files", "batch_memory {}", (50, 500, 5000)),
]


def peers_python():
    python = WORK / "peers" / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", WORK / "peers"], check=True)
    if not (installed := WORK / "peers" / "installed").exists():
        subprocess.run(
            [python, "-m", "pip", "install", "-qr", HERE / "requirements.txt"], check=True
        )
        installed.touch()
    return python


def shown(figure):
    return f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}"


def missed_floor(words, ours, best):
    if words in SPEED_FLOORS and best / ours < SPEED_FLOORS[words]:
        return f"{best / ours:.2f}x the best peer, under {SPEED_FLOORS[words]}x"
    if words in MEMORY_FLOORS:
        times = ours * 1e6 / (WORK / "inputs" / words.split()[1]).stat().st_size
        if times > MEMORY_FLOORS[words]:
            return f"{times:.2f} times the file's size, over {MEMORY_FLOORS[words]}"
    return None


def report(url, wanted):
    """Prints the tables, and gives the floors that were missed."""
    missed = []
    pythons = {"filecontent": sys.executable}
    peers = peers_python()
    # Without cached bytecode, every library's import would be timed with its compilation.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    environment = os.environ | {"HAYSTACK_TELEMETRY_ENABLED": "False", "ORT_DISABLE_TELEMETRY": "1"}

    def measure(words, library="filecontent"):
        name, *arguments = words.split()
        command = [pythons.get(library, peers), HERE / "measures.py", url, WORK / "inputs", name]
        done = subprocess.run([*command, library, *arguments], capture_output=True, env=environment)
        if done.returncode:
            sys.exit(f"{words} failed for {library}:\n{done.stderr.decode()}")
        return json.loads(done.stdout.splitlines()[-1])

    print("| Work (ms) | filecontent | Peers | Best peer / ours |\n|---|--:|---|--:|")
    for title, words, others in filter(wanted, AGAINST_PEERS):
        ours, theirs = measure(words), {peer: measure(words, peer) for peer in others.split()}
        listed = ", ".join(f"{peer.replace('_', '-')} {shown(n)}" for peer, n in theirs.items())
        ratio = f"{min(theirs.values()) / ours:.1f}x" if ours else ""
        print(f"| {title} | {shown(ours)} | {listed} | {ratio} |", flush=True)
        if miss := missed_floor(words, ours, min(theirs.values())):
            missed.append(f"Missed a floor: {title}: {miss}")
    print("\n| Work (ms) | filecontent |\n|---|---|")
    for title, words, sizes in filter(wanted, ALONE):
        figures = " / ".join(shown(measure(words.format(size))) for size in sizes)
        print(f"| {title} | {figures} |", flush=True)
    return missed


def main(words):
    sys.path.append(str(HERE.parent / "tests"))
    import corpus

    def wanted(row):
        is_possible = corpus.ENTRIES or "corpus" not in row[0]
        is_possible = is_possible and (FILINGS.is_dir() or "filings" not in row[0])
        title = row[0] + " floors" * (row[1] in SPEED_FLOORS | MEMORY_FLOORS)
        return is_possible and (not words or any(word in title for word in words))

    inputs.make(WORK / "inputs")
    command = [sys.executable, HERE / "server.py", WORK / "inputs"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            missed = report(f"http://127.0.0.1:{int(server.stdout.readline())}", wanted)
        finally:
            server.terminate()
    sys.exit("\n".join(missed) or 0)


if __name__ == "__main__":
    main(sys.argv[1:])
