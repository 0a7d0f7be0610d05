"""The key file: one 256-bit key per line, in base64. The first is current; the rest are older.

STOKER_KEY can hold the same text.
"""

import base64
import fcntl
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from stoker.model.errors import StateError

KEY_BYTES = 32


def read(path: Path) -> list[bytes]:
    """The keys, newest first. There are none if there is no file."""
    try:
        return parse(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return []
    except OSError as error:
        raise StateError(
            f"Cannot read the key file {path}: {error.strerror}",
            hint="Check its permissions, or set STOKER_KEY_FILE to the right file.",
        ) from None
    except ValueError:
        raise StateError(
            f"{path} is not a key file: each line must be {KEY_BYTES} bytes in base64.",
            hint="Restore it from a backup, or set STOKER_KEY_FILE to the right file.",
        ) from None


def from_environment() -> list[bytes]:
    """The keys in STOKER_KEY, newest first. There are none if it is unset or empty."""
    text = os.environ.get("STOKER_KEY", "").strip()
    try:
        return parse(text) if text else []
    except ValueError:
        raise StateError(
            f"STOKER_KEY is not a key: each line must be {KEY_BYTES} bytes in base64.",
            hint="Set it to the text of the key file, or use STOKER_KEY_FILE for a path. "
            f"`openssl rand -base64 {KEY_BYTES}` makes a key for a new state.",
        ) from None


def read_or_create(path: Path) -> list[bytes]:
    if keys := read(path):
        return keys
    # Linking fails if the file exists, so two racing processes both use the winner's key.
    with _writing(path) as real_path:
        _publish(real_path, [os.urandom(KEY_BYTES)], os.link)
    return read(path)


def add_key(path: Path, older: Sequence[bytes] = ()) -> bytes:
    """Put a new key first. The old ones stay, for backups and for databases that share the file."""
    with _writing(path) as real_path:
        keys = list(dict.fromkeys([os.urandom(KEY_BYTES), *read(path), *older]))
        _publish(real_path, keys, os.replace)
    return keys[0]


def as_text(keys: Sequence[bytes]) -> str:
    return "".join(base64.b64encode(key).decode() + "\n" for key in keys)


def parse(text: str) -> list[bytes]:
    """Raises `ValueError` unless the text has at least one key, and nothing else."""
    words = (word for line in text.splitlines() for word in line.partition("#")[0].split())
    keys = [base64.b64decode(word, validate=True) for word in words]
    if not keys or any(len(key) != KEY_BYTES for key in keys):
        raise ValueError
    return keys


@contextmanager
def _writing(path: Path) -> Iterator[Path]:
    """Lock the directory, or a rotation could drop a key that another database has just added."""
    path = Path(os.path.realpath(path))
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        directory = os.open(path.parent, os.O_RDONLY)
        try:
            with suppress(OSError):  # NFS cannot lock a directory.
                fcntl.flock(directory, fcntl.LOCK_EX)
            yield path
            os.fsync(directory)
        finally:
            os.close(directory)
    except OSError as error:
        raise StateError(
            f"Cannot write the key file {path}: {error.strerror}",
            hint="Check permissions and free space there, or set STOKER_KEY_FILE to another place.",
        ) from None


def _publish(path: Path, keys: list[bytes], place: Callable[[Path, Path], None]) -> None:
    prepared = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with open(os.open(prepared, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(as_text(keys).encode())
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileExistsError):
            place(prepared, path)
    finally:
        with suppress(OSError):
            prepared.unlink()
