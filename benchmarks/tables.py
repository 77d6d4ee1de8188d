"""Scores the tables that each library finds in a folder of PDFs.

    python benchmarks/tables.py FOLDER SCORER

SCORER is a script that takes FOLDER and a folder with NAME.md for each NAME.pdf.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import pypdfium2
from gauges import cpu_seconds
from text_readers import text_reader


def convert(folder, library, output):
    paths, read = sorted(Path(folder).glob("*.pdf")), text_reader(library, markdown=True)
    read(paths[0])
    start = cpu_seconds()
    for path in paths:
        Path(output, f"{path.stem}.md").write_text(read(path), "utf-8")
    seconds = cpu_seconds() - start
    pages = sum(len(pypdfium2.PdfDocument(path)) for path in paths)
    print(f"{library}: {seconds * 1000 / pages:.1f} ms of CPU a page", flush=True)


def compare(folder, scorer):
    from run import peers_python

    for library in ("filecontent", "liteparse", "xberg", "markitdown"):
        python = sys.executable if library == "filecontent" else peers_python()
        with tempfile.TemporaryDirectory() as output:
            subprocess.run([python, __file__, folder, library, output], check=True)
            subprocess.run([peers_python(), scorer, folder, output], check=True)


if __name__ == "__main__":
    (compare if len(sys.argv) == 3 else convert)(*sys.argv[1:])
