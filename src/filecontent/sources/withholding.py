"""Files that nobody means to send along with their folder or archive: secrets, and litter.

Whatever takes files that were not named one by one asks here. A named file is always taken.

By name, private keys are `id_rsa` and its kin, `*.ppk`, `*.p12`, `*.pfx`, `*.pk8`, `*.jks` and
`*.keystore`. Secret settings are `.env`, `.env.*`, `*.env`, `.envrc`, `.netrc`, `.npmrc`,
`.pypirc`, `.pgpass`, `.htpasswd`, and the logins of git, AWS, Kubernetes and Docker.

By content, private keys are PEM, OpenSSH, PGP and age keys, also inside JSON or code; DER and PuTTY
keys; and any `*.key` that is not a Keynote file, a PDF, a certificate or a public key. Secret
settings are nothing but `NAME=value` lines, of which one sets a password, a token or a key.
"""

from __future__ import annotations

import codecs
import re

MAX_SECRET_BYTES = 1 << 16
"""A larger file is no key, so its name alone decides, and it need not be opened."""
KEY, SETTINGS = "with a private key", "with secret settings"
LITTER = "left by the system or Office"

_COPY = re.compile(r"(?:\.(?:bak|backup|old|orig|save|gz|bz2|xz)|~)\Z")
_KEY_NAME = re.compile(
    r"(?:\A|/)id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?\Z|\.(?:ppk|p12|pfx|pk8|jks|keystore)\Z"
)
_SETTINGS_NAME = re.compile(
    r"""\.env(?:\.(?:local|dev|development|prod|production|staging|test))*\Z
    | (?:\A|/) (?: \.env[._-][^/]* | \.envrc | [._]netrc | \.npmrc | \.pypirc | \.pgpass
        | \.htpasswd | \.git-credentials | \.git/config | \.aws/credentials | \.kube/config
        | \.docker/config\.json )\Z""",
    re.VERBOSE,
)
_EXAMPLE = re.compile(r"(?<![^._-])(?:example|sample|template|dist)(?![^._-])")

_ARMOUR = rb"----[- ]BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?[- ]----"
_KEY_FILE = re.compile(
    rb"\s*(?:" + _ARMOUR + rb"|PuTTY-User-Key-File-\d)"
    # DER: a private key, unlike a certificate, begins with the number of its version.
    rb"|\x30(?:[\x2e-\x7f]|\x81.|\x82..)\x02\x01(?:\x00[\x02\x30]|\x01[\x04\x30]|\x03\x30)",
    re.DOTALL,
)
# Code and manuals mention the first line of a key, so here its body has to follow.
_KEY_IN_TEXT = re.compile(
    _ARMOUR + rb"(?:(?!-----).){0,200}?[A-Za-z0-9+/]{60}|AGE-SECRET-KEY-1[A-Z0-9]{58}", re.DOTALL
)
_NO_KEY = re.compile(
    rb"\A(?:PK\x03\x04|%PDF|ssh-|ecdsa-|\x30\x82..\x30)"  # Keynote's files are ZIPs
    rb"|BEGIN [A-Z0-9 ]{0,30}(?:PUBLIC KEY|CERTIFICATE)",
    re.DOTALL,
)
_VARIABLE = re.compile(rb"(?:export +)?([A-Z][A-Z0-9_]*)=[\"']?(.*)")
_ENV_NAME = re.compile(r"(?:\A|[/.])env(?:\.(?!py\Z)[^/]*)?\Z")
_ASSIGNMENT = re.compile(rb"(?:export +)?\w+ *=")
_BARE_KEY = re.compile(rb"[A-Za-z0-9+/=_-]{16}|[\0-\x08\x0e-\x1f]|\A\s*\S+\s*\Z")
_SWITCH = re.compile(rb"(?i)(?:[01]|true|false)\Z")
_SECRET_VARIABLE = re.compile(
    rb"(?:\A|_)(?:PASSWORD|PASSWD|PASS|SECRET|TOKEN|(?:API|ACCESS|SECRET|PRIVATE)_?KEY)\Z|\w_KEY\Z"
)
_LOGIN_IN_URL = re.compile(rb"://[^/:@\s]*:[^/@\s$]+@")


def secret_in(path: str, data: bytes | None = None) -> str | None:
    """`KEY` or `SETTINGS`, if the file is one. Without `data`, only its path is judged."""
    path = _COPY.sub("", path.replace("\\", "/").lower())
    is_example = _EXAMPLE.search(path.rpartition("/")[2])
    if _KEY_NAME.search(path):
        return KEY
    if _SETTINGS_NAME.search(path) and not is_example:
        return SETTINGS
    if not data or len(data) > MAX_SECRET_BYTES:
        return None
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # as PowerShell writes
        data = data.decode("utf-16", "replace").encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    is_text = b"\0" not in data  # an archive that holds a key is judged member by member
    if _KEY_FILE.match(data) or (is_text and _KEY_IN_TEXT.search(data)):
        return KEY
    if path.endswith(".key") and _BARE_KEY.search(data) and not _NO_KEY.search(data):
        return KEY
    if is_example or not is_text:
        return None
    lines = [line for line in map(bytes.strip, data.splitlines()) if line[:1] not in b"#"]
    is_env = _ENV_NAME.search(path) and lines and all(map(_ASSIGNMENT.match, lines))
    return SETTINGS if is_env or _sets_a_secret(lines) else None


def _sets_a_secret(lines: list[bytes]) -> bool:
    """Whether it does nothing but set variables, and gives one of them a password or the like."""
    is_secret = False
    for line in lines:
        if not (variable := _VARIABLE.match(line)):
            return False
        name, value = variable.groups()
        if value[:1] not in b"$\"'<{" and not _SWITCH.match(value):  # not empty, nor to fill in
            is_secret |= bool(_SECRET_VARIABLE.search(name) or _LOGIN_IN_URL.search(value))
    return is_secret


def is_litter(path: str) -> bool:
    """What a file manager leaves in a folder, or Office beside a document that is open."""
    *folders, name = path.lower().split("/")
    is_known = name in (".ds_store", "thumbs.db", "desktop.ini")
    return is_known or name.startswith(("._", "~$")) or "__macosx" in folders
