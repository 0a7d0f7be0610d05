"""Writes new files, each whole or not at all, and never over another file."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from stoker.model.errors import Refused


def check_free(texts: Mapping[Path, str]) -> None:
    """A file with the same content is accepted, as a dry run or a crash leaves one."""
    for path, text in texts.items():
        if os.path.lexists(path) and not _has(path, text):
            raise Refused(
                f"{path} exists already, and an import overwrites no file.",
                hint="Move it away, or choose another directory.",
            )


@contextmanager
def new_files(texts: Mapping[Path, str], private: Path | None) -> Iterator[None]:
    """Write the files, and remove them if the block fails. Only its owner can read `private`."""
    check_free(texts)
    created = []
    try:
        for path, text in texts.items():
            if not os.path.lexists(path):
                _create(path, text, 0o600 if path == private else 0o666)
                created.append(path)
        yield
    except Exception:
        for path in created:
            path.unlink(missing_ok=True)
        raise


def _has(path: Path, text: str) -> bool:
    try:
        return path.is_file() and path.read_bytes() == text.encode()
    except OSError:
        return False


def _create(path: Path, text: str, mode: int) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".stoker-") as folder:
            temporary = Path(folder, "new")
            temporary.touch(mode=mode)
            with temporary.open("wb") as file:
                file.write(text.encode())
                file.flush()
                os.fsync(file.fileno())
            path.hardlink_to(temporary)  # Unlike a rename, this fails if the file has appeared.
    except OSError as error:
        message = f"Cannot write {path}: {error.strerror}."
        raise Refused(message, hint="Nothing was imported. Choose another directory.") from None
