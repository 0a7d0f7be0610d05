"""Stack locks for a state on this machine. For database servers, see `lease.py`."""

import fcntl
import getpass
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Protocol

from sqlalchemy import Connection

from stoker.model.errors import LeaseLost
from stoker.store.database import FILE_HINT, unusable
from stoker.store.location import Location

UNNAMED = "a process that is just starting"


class LockTaken(Exception):
    """Raised by `acquire`, with a description of the runner."""


class HeldLock:
    """A lock that is held. A file or memory lock is lost only when it is released."""

    released = False

    def verify(self) -> None:
        if self.released:
            raise LeaseLost("This run has ended, and no longer holds the stack.")

    def fence(self, connection: Connection, commit: int) -> bool:
        """Called at the start of each numbered commit. False if that commit was already made."""
        self.verify()
        return True

    def guard(self, connection: Connection) -> None:
        """Called at the start of a write that is not a numbered commit."""
        self.verify()

    def committed(self) -> None:
        """Called after each commit."""


class Locks(Protocol):
    def acquire(self, name: str) -> AbstractContextManager[HeldLock]: ...

    def runner(self, name: str) -> str | None: ...


def local_user() -> str:
    try:
        user = getpass.getuser()
    except (KeyError, OSError):
        user = f"uid {os.getuid()}"
    return f"{user} on {socket.gethostname()}"


def this_runner() -> str:
    since = time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime())
    return f"{local_user()}, pid {os.getpid()}, since {since}"


class MemoryLocks:
    def __init__(self) -> None:
        self._runners: dict[str, str] = {}
        self._mutex = threading.Lock()

    @contextmanager
    def acquire(self, name: str) -> Iterator[HeldLock]:
        with self._mutex:
            if runner := self._runners.get(name):
                raise LockTaken(runner)
            self._runners[name] = this_runner()
        try:
            yield HeldLock()
        finally:
            del self._runners[name]

    def runner(self, name: str) -> str | None:
        return self._runners.get(name)


class FileLocks:
    """Uses `flock`, which ends with its process, and also excludes two opens in one process."""

    def __init__(self, location: Location) -> None:
        self._location = location
        self._directory = Path(f"{location.file}.locks")

    @contextmanager
    def acquire(self, name: str) -> Iterator[HeldLock]:
        path = self._directory / name
        with self._explained():
            self._directory.mkdir(mode=0o700, exist_ok=True)
            while (descriptor := _try_to_lock(path)) is None:
                # Another process may have held the lock only briefly, to read the runner.
                if runner := self.runner(name):
                    raise LockTaken(runner)
                time.sleep(0.001)
        try:
            with self._explained():
                os.ftruncate(descriptor, 0)
                os.write(descriptor, this_runner().encode(errors="replace"))
            yield HeldLock()
        finally:
            with suppress(OSError):
                path.unlink()
            os.close(descriptor)

    def runner(self, name: str) -> str | None:
        path = self._directory / name
        with self._explained(), suppress(FileNotFoundError), path.open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return file.read().decode(errors="replace") or UNNAMED
        return None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise unusable(self._location, error.strerror, FILE_HINT) from None


def _try_to_lock(path: Path) -> int | None:
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    with suppress(BlockingIOError, FileNotFoundError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # The last holder removes the file, and a lock on a removed file excludes nobody.
        if os.path.samestat(os.fstat(descriptor), path.stat()):
            return descriptor
    os.close(descriptor)
    return None
