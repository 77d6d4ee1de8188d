"""Has LibreOffice save the documents of sources.py into files/.

    python tests/golden/make.py [NAME...]          the files, and then their texts
    python tests/golden/make.py --texts [NAME...]  only the texts, after a change to a reader

The texts are whatever the readers give today. Read each one that changes before you commit it.
"""

import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from olefile import OleFileIO
from sources import SOURCES

from filecontent import FileContent, to_text
from filecontent.readers.office.compound import compound_file

FILES = Path(__file__).parent / "files"
# A thumbnail would be most of each file.
SETTINGS = """<items xmlns="http://openoffice.org/2001/registry"
xmlns:oor="http://openoffice.org/2001/registry">
<item xmlns="" oor:path="/org.openoffice.Office.Common/Save/Document">
<prop oor:name="GenerateThumbnail"><value>false</value></prop></item></items>"""


def save(names, scratch):
    (scratch / "user").mkdir()
    (scratch / "user" / "registrymodifications.xcu").write_text(SETTINGS, "utf-8")
    by_format = defaultdict(list)
    for name in names:
        formats, (suffix, markup) = SOURCES[name]
        (source := scratch / f"{name}.{suffix}").write_text(markup, "utf-8")
        for extension in formats.split():
            by_format[extension].append(source)
    office = ["soffice", f"-env:UserInstallation={scratch.as_uri()}", "--headless"]
    for extension, sources in by_format.items():
        subprocess.run(
            [*office, "--convert-to", extension, "--outdir", FILES, *sources], check=True
        )
    for source in by_format["ppt"]:
        drop_thumbnail(FILES / f"{source.stem}.ppt")


def drop_thumbnail(file):
    """No setting keeps its 440 KB out of a PPT. The other streams stay as they were saved."""
    with OleFileIO(file.read_bytes()) as ole:
        streams = {tuple(path): ole.openstream(path).read() for path in ole.listdir()}
    del streams[("\5SummaryInformation",)]
    file.write_bytes(compound_file(streams))


def write_texts(names):
    for name in names:
        for extension in SOURCES[name][0].split():
            file = FILES / f"{name}.{extension}"
            text = to_text(FileContent.from_bytes(file.read_bytes(), filename=file.name), ocr=False)
            Path(f"{file}.txt").write_bytes(f"{text}\n".encode())


if __name__ == "__main__":
    chosen = [name for name in sys.argv[1:] if name != "--texts"] or list(SOURCES)
    if "--texts" not in sys.argv:
        with TemporaryDirectory() as folder:
            save(chosen, Path(folder))
    write_texts(chosen)
