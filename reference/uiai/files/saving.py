"""Write files whole or not at all, and never replace or remove somebody else's."""

import errno
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from uiai.errors import InvalidInput

RECEIPT = ".uiai-written"
"""Has a line "digest  name" for each file that we created. An edited file is not ours."""

_BREAKDOWNS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EMFILE, errno.ENOMEM)


def write_file(path: Path, content: str | bytes) -> None:
    """Write a new file. One that exists may only hold this very content."""
    with _writing(path.parent):
        _put(path.parent, _to_write(path.parent, {path.name: content}, ours={}))


def require_free(path: Path) -> None:
    """Refuse now a path that is taken or cannot be written, before its content costs any work."""
    from tempfile import TemporaryFile

    with _writing(path.parent):
        if os.path.lexists(path):
            raise InvalidInput(f"{path}: it exists; move it, or write somewhere else")
        TemporaryFile(dir=next(filter(Path.exists, path.absolute().parents))).close()


def write_folder(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Add these files, replacing only what an earlier call created and nobody has changed."""
    with _writing(folder):
        ours = _ours(folder)
        contents = _to_write(folder, files, ours)
        new = {name: _digest(content) for name, content in contents.items()}
        # The receipt goes first, so that an interrupted call leaves no file of ours unlisted.
        _put(folder, {RECEIPT: _receipt([*ours.items(), *new.items()]), **contents})
        _put(folder, {RECEIPT: _receipt((ours | new).items())})


def replace_result(folder: Path, files: Mapping[str, str]) -> list[Path]:
    """Write these files in place of the folder's earlier result, but keep that result's inputs.

    An input whose name is needed again gets a new one. It gives the paths of those that it kept.
    """
    with _writing(folder):
        ours, kept = _ours(folder), []
        changing = _to_write(folder, files, ours)
        for name in filter(_is_input, sorted(ours)):
            path = folder / name
            if name in changing:
                kept.append(copy := unused(path.with_stem(f"{path.stem}-earlier")))
                write_file(copy, path.read_bytes())
            elif name not in files:
                kept.append(path)
        write_folder(folder, files)
        for name in ours.keys() - files.keys():
            if not _is_input(name):
                (folder / name).unlink()
                with suppress(OSError):  # a subfolder goes with its last file
                    for parent in Path(name).parents[:-1]:
                        (folder / parent).rmdir()
        _put(folder, {RECEIPT: _receipt(_ours(folder).items())})
    return kept


def unused(path: Path) -> Path:
    """The first of name-1, name-2, … that nothing has yet."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(1))
    return next(each for each in numbered if not os.path.lexists(each))


def _is_input(name: str) -> bool:
    """Whether a command can read this file again: an instance, failed requests, or chats."""
    return name.endswith((".toml", "failures.json", ".jsonl"))


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    """A place that cannot be written is bad input. A full disk is not."""
    try:
        yield
    except OSError as error:
        if error.errno in _BREAKDOWNS:
            raise OSError(error.errno, error.strerror, str(folder)) from None
        raise InvalidInput(f"{folder}: cannot write there: {error.strerror}") from None


def _ours(folder: Path) -> dict[str, str]:
    """The digests, by name, of the files that stand as the receipt lists them."""
    receipt, inside, ours = folder / RECEIPT, folder.resolve(), {}
    for line in receipt.read_text("utf-8", "replace").splitlines() if receipt.is_file() else []:
        digest, _, name = line.partition("  ")
        path = inside / name
        # A receipt that came with the folder must not lead out of it.
        is_inside = path.is_file() and path.resolve() == path and path.is_relative_to(inside)
        if is_inside and _digest(path.read_bytes()) == digest:
            ours[name] = digest
    return ours


def _receipt(digests: Iterable[tuple[str, str]]) -> bytes:
    return "".join(f"{digest}  {name}\n" for name, digest in sorted(set(digests))).encode()


def _to_write(
    folder: Path, files: Mapping[str, str | bytes], ours: Mapping[str, str]
) -> dict[str, bytes]:
    """The contents that are not there yet. A user's file that has ours stays the user's."""
    missing = {}
    for name, given in files.items():
        path, content = folder / name, given.encode() if isinstance(given, str) else given
        if path.is_file() and not path.is_symlink() and path.read_bytes() == content:
            continue
        if name not in ours and os.path.lexists(path):
            raise InvalidInput(
                f"{path}: it exists, and uiai did not write it as it stands, or has no record of "
                "that, so nothing was written; move it, or write somewhere else"
            )
        missing[name] = content
    return missing


def _put(folder: Path, contents: Mapping[str, bytes]) -> None:
    """No file takes its place until all are on the disk."""
    from tempfile import TemporaryDirectory  # here, so that the commands start without it

    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".uiai-") as drafts:
        for number, content in enumerate(contents.values()):
            Path(drafts, str(number)).write_bytes(content)
        for number, name in enumerate(contents):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            Path(drafts, str(number)).replace(folder / name)


def _digest(content: bytes) -> str:
    from hashlib import sha256

    return sha256(content).hexdigest()
