"""Small packages in Office's manner, written by hand."""

from io import BytesIO
from zipfile import ZipFile

from filecontent import FileContent


def relationship(kind, target):
    item = f'<Relationship Id="r" Type="http://example.com/{kind}" Target="{target}"/>'
    return f"<Relationships>{item}</Relationships>"


def package(members):
    with ZipFile(whole := BytesIO(), "w") as archive:
        for name, content in {"[Content_Types].xml": "<Types/>", **members}.items():
            archive.writestr(name, content)
    return FileContent.from_bytes(whole.getvalue())
