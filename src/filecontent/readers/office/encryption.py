"""Word, Excel and PowerPoint files that have a password."""

from __future__ import annotations

from io import BytesIO

from ...errors import LockedFileError, MissingExtraError
from ..damage import damage
from . import ole

EXCEL_DEFAULT_PASSWORD = "VelvetSweatshop"
"""Excel encrypts a workbook with this when only its structure is protected, and never asks."""


@damage(*ole.DAMAGE, of="an Office file")
def decrypted(data: bytes, password: str) -> bytes:
    """The file as it would be without a password."""
    try:
        import msoffcrypto
        from msoffcrypto import exceptions
    except ImportError:
        raise MissingExtraError.of("formats", "opening a locked Office file") from None

    with damage(exceptions.FileFormatError, exceptions.ParseError, of="an Office file"):
        file = msoffcrypto.OfficeFile(BytesIO(data))
        if not file.is_encrypted():
            return data
        try:
            file.load_key(password=password)
            file.decrypt(opened := BytesIO())
        except exceptions.InvalidKeyError:
            raise LockedFileError("the password is wrong") from None
        except (exceptions.DecryptionError, ValueError):  # or a key that AES does not take
            raise LockedFileError(
                "the password is wrong or its encryption is unsupported: save a copy without one"
            ) from None
    return opened.getvalue()
