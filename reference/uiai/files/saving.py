"""Write files whole or not at all, and never over somebody else's."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from uiai.errors import InvalidInput

RECEIPT = ".uiai-written"
"""Lists the digests of the files that we put in a folder. An edited file is no longer ours."""


def write_file(path: Path, text: str) -> None:
    """Write a new file. One that exists may only hold this very text."""
    _write(path.parent, {path.name: text.encode()}, ours=set())


def write_folder(folder: Path, files: Mapping[str, str]) -> None:
    """Write these files, replacing only what an earlier call wrote and nobody has changed."""
    contents = {name: text.encode() for name, text in files.items()}
    receipt = folder / RECEIPT
    try:
        before = receipt.read_bytes() if receipt.is_file() else b""
    except OSError as error:
        raise InvalidInput(f"{receipt}: cannot read it: {error.strerror}") from None
    ours = set(before.split()) | {_digest(content) for content in contents.values()}
    # The receipt goes first, so that an interrupted call leaves no file of ours unlisted.
    _write(folder, {RECEIPT: b"\n".join(sorted(ours)), **contents}, ours | {_digest(before)})


def _write(folder: Path, contents: Mapping[str, bytes], ours: set[bytes]) -> None:
    try:
        for name, content in contents.items():
            path = folder / name
            if os.path.lexists(path) and not _is_among(path, ours | {_digest(content)}):
                raise InvalidInput(
                    f"{path}: it exists, and uiai did not write it as it stands; "
                    "move it, or write somewhere else"
                )
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".uiai-") as drafts:
            for name, content in contents.items():
                Path(drafts, name).write_bytes(content)
            for name in contents:
                Path(drafts, name).replace(folder / name)
    except OSError as error:
        raise InvalidInput(f"{folder}: cannot write there: {error.strerror}") from None


def _is_among(path: Path, digests: set[bytes]) -> bool:
    return path.is_file() and not path.is_symlink() and _digest(path.read_bytes()) in digests


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()
