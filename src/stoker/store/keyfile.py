"""The key file: one 256-bit key a line, in base64. The first is current; the rest are older."""

import base64
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from stoker.model.errors import StateError

KEY_BYTES = 32


def read(path: Path) -> list[bytes]:
    """The keys, newest first. There are none if there is no file."""
    try:
        lines = [line.strip() for line in path.read_text(encoding="utf-8-sig").splitlines()]
        keys = [base64.b64decode(line, validate=True) for line in lines if line and line[0] != "#"]
    except FileNotFoundError:
        return []
    except OSError as error:
        raise StateError(
            f"Cannot read the key file {path}: {error.strerror}",
            hint="Check its permissions, or set STOKER_KEY_FILE to the right file.",
        ) from None
    except ValueError:
        keys = []
    if not keys or any(len(key) != KEY_BYTES for key in keys):
        raise StateError(
            f"{path} is not a key file: each line must be {KEY_BYTES} bytes in base64.",
            hint="Restore it from a backup, or set STOKER_KEY_FILE to the right file.",
        )
    return keys


def read_or_create(path: Path) -> list[bytes]:
    if keys := read(path):
        return keys
    # A link fails if the name is taken, so of two processes that race, both use the winner's key.
    _publish(path, [os.urandom(KEY_BYTES)], os.link)
    return read(path)


def add_key(path: Path) -> bytes:
    """Put a new key first. The old ones stay, for backups and for databases that share the file."""
    keys = [os.urandom(KEY_BYTES), *read(path)]
    _publish(path, keys, os.replace)
    return keys[0]


def _publish(path: Path, keys: list[bytes], place: Callable[[Path, Path], None]) -> None:
    path = Path(os.path.realpath(path))
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.writelines(base64.b64encode(key) + b"\n" for key in keys)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileExistsError):
            place(draft, path)
        directory = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(directory)
        finally:
            os.close(directory)
    except OSError as error:
        raise StateError(
            f"Cannot write the key file {path}: {error.strerror}",
            hint="Check permissions and free space there, or set STOKER_KEY_FILE to another place.",
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()
