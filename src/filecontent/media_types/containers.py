"""Which format a ZIP, OLE or ISO media file is, by a look inside. Each is shared by many."""

from __future__ import annotations

from io import BytesIO

from . import names

_ZIP_FOLDERS = {"word/": names.DOCX, "ppt/": names.PPTX, "xl/": names.XLSX}
_OLE_STREAMS = {
    "worddocument": names.DOC,
    "workbook": names.XLS,
    "book": names.XLS,
    "powerpoint document": names.PPT,
    "__properties_version1.0": names.MSG,
    "fileheader": names.HWP,
    "encryptedpackage": names.LOCKED_OFFICE,
}
_BRANDS = {
    b"avif": names.AVIF,
    b"avis": names.AVIF,
    b"heic": names.HEIC,
    b"heix": names.HEIC,
    b"hevc": names.HEIC,
    b"mif1": names.HEIF,
    b"msf1": names.HEIF,
    b"M4A ": names.M4A,
    b"M4B ": names.M4A,
    b"qt  ": names.MOV,
    b"3gp4": "video/3gpp",
    b"3gp5": "video/3gpp",
    b"crx ": "image/x-canon-cr3",
}


def zip_type(data: bytes) -> str | None:
    """None if the archive is too damaged to tell."""
    import zipfile

    if zip_entry_count(data) > 0xFFFF:  # no document has as many, and listing them takes seconds
        return names.ZIP
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            members = archive.NameToInfo
            if "mimetype" in members:
                with archive.open("mimetype") as member:
                    declared = names.canonical(member.read(100).decode("ascii"))
                if names.extension(declared):
                    return declared
            if "[Content_Types].xml" in members:
                return _office_type([member.replace("\\", "/") for member in members])
    except Exception:  # zipfile has no one error for damage
        return None
    return names.EPUB if "META-INF/container.xml" in members else names.ZIP


def zip_entry_count(data: bytes) -> int:
    """How many files and folders the record at the end of a ZIP file says that it has."""
    end = data.rfind(b"PK\x05\x06", max(0, len(data) - 0x10100))
    if end < 0:
        return 0
    if end >= 76 and data.startswith(b"PK\x06\x06", end - 76):  # Zip64
        return int.from_bytes(data[end - 44 : end - 36], "little")
    return int.from_bytes(data[end + 10 : end + 12], "little")


def _office_type(members: list[str]) -> str:
    if "xl/workbook.bin" in members:
        return names.XLSB
    if "xl/vbaProject.bin" in members:
        return names.XLSM
    for folder, mime_type in _ZIP_FOLDERS.items():
        if any(member.startswith(folder) for member in members):
            return mime_type
    return names.ZIP


def ole_type(data: bytes) -> str | None:
    import olefile

    try:
        with olefile.OleFileIO(BytesIO(data)) as ole:
            streams = {path[0].lower() for path in ole.listdir()}
    except Exception:  # olefile has no one error for damage
        return None
    return next((found for stream, found in _OLE_STREAMS.items() if stream in streams), None)


def iso_media_type(head: bytes) -> str:
    major = _BRANDS.get(head[8:12], names.MP4)
    compatible = head[16 : int.from_bytes(head[:4])]
    return names.AVIF if major == names.HEIF and b"avif" in compatible else major
