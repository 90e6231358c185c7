"""Write files whole or not at all, and never replace or remove somebody else's."""

import errno
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from uiai.errors import InvalidInput

RECEIPT = ".uiai-written"
"""Has a line "digest  name" for each file that we put in a folder. An edited file is not ours."""

_UNNAMED = re.compile(
    r"report\.(html|md|json)|failures\.json|[a-z-]+\.(every|shape)\.\d+\.smt2"
    r"|(cost|instance)(-\d+)?\.(svg|toml)|(tightness|expected-cost|run-cost|new-prompts)\.svg"
    r"|(counterexample|closest|[a-z-]+-without-[a-z-]+|pathwise-(bound|third-party)"
    r"|pinsker-above-two|uncompleted-(tv|kl)|gateless-decoding)\.(svg|toml)"
)
"""The receipts of version 0.1 have digests alone. These are its files; any other is a copy."""

_BREAKDOWNS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EMFILE, errno.ENOMEM)

_spared: ContextVar[set[str] | None] = ContextVar("spared", default=None)


@contextmanager
def one_result(sparing: Iterable[Path] = ()) -> Iterator[None]:
    """In here, `write_folder` also removes the files of earlier results, but for those spared."""
    token = _spared.set(set(map(os.path.realpath, sparing)))
    try:
        yield
    finally:
        _spared.reset(token)


def write_file(path: Path, text: str) -> None:
    """Write a new file. One that exists may only hold this very text."""
    with _writing(path.parent):
        _write(path.parent, {path.name: text.encode()}, ours=())


def write_folder(folder: Path, files: Mapping[str, str]) -> None:
    """Write these files, replacing only what an earlier call wrote and nobody has changed."""
    contents = {name: text.encode() for name, text in files.items()}
    with _writing(folder):
        old, new = _ours(folder), {name: _digest(content) for name, content in contents.items()}
        # The receipt goes first, so that an interrupted call leaves no file of ours unlisted.
        both = {RECEIPT: _receipt([*old.items(), *new.items()]), **contents}
        _write(folder, both, ours={RECEIPT, *old})
        if (spared := _spared.get()) is not None:
            spared.update(os.path.realpath(folder / name) for name in new)
            for name in [name for name in old if os.path.realpath(folder / name) not in spared]:
                del old[name]
                (folder / name).unlink()
                with suppress(OSError):  # a subfolder goes with its last file
                    for parent in Path(name).parents[:-1]:
                        (folder / parent).rmdir()
        _write(folder, {RECEIPT: _receipt((old | new).items())}, ours={RECEIPT})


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
    receipt = folder / RECEIPT
    lines = receipt.read_text("utf-8", "replace").splitlines() if receipt.is_file() else []
    names = {line.partition("  ")[2] for line in lines}
    if "" in names:
        names.update(path.name for path in folder.iterdir() if _UNNAMED.fullmatch(path.name))
    inside, listed = folder.resolve(), set(lines)
    digests = {
        name: _digest(path.read_bytes())
        for name in names
        if (path := inside / name).is_file()
        and path.resolve() == path  # a receipt that came with the folder must not lead out of it
        and path.is_relative_to(inside)
    }
    return {name: d for name, d in digests.items() if {d, f"{d}  {name}"} & listed}


def _receipt(digests: Iterable[tuple[str, str]]) -> bytes:
    return "".join(f"{digest}  {name}\n" for name, digest in sorted(set(digests))).encode()


def _write(folder: Path, contents: Mapping[str, bytes], ours: Iterable[str]) -> None:
    from tempfile import TemporaryDirectory  # here, so that the commands start without it

    for name in sorted(contents.keys() - ours):
        path = folder / name
        if path.is_symlink() or (
            path.exists() and not (path.is_file() and path.read_bytes() == contents[name])
        ):
            raise InvalidInput(
                f"{path}: it exists, and uiai did not write it as it stands; "
                "move it, or write somewhere else"
            )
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
