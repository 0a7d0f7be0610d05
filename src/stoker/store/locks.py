"""One runner for each stack, where the state is on this machine. For servers, see `lease`."""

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


class Held(Exception):
    """Raised by `acquire`, with a description of the runner."""


class HeldLock:
    """A lock that is held. The operating system's cannot be lost, except by letting go."""

    released = False

    def verify(self) -> None:
        if self.released:
            raise LeaseLost("This run has ended, and no longer holds the stack.")

    def fence(self, connection: Connection, commit: int) -> bool:
        """Begins the commit with this number. False if it has been made already."""
        self.verify()
        return True

    def guard(self, connection: Connection) -> None:
        """Begins a write that is not one of the numbered commits."""
        self.verify()

    def committed(self) -> None:
        """Follows each commit."""


class Locks(Protocol):
    def acquire(self, name: str) -> AbstractContextManager[HeldLock]: ...

    def runner(self, name: str) -> str | None: ...


def this_runner() -> str:
    try:
        user = getpass.getuser()
    except (KeyError, OSError):
        user = f"uid {os.getuid()}"
    since = time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime())
    return f"{user} on {socket.gethostname()}, pid {os.getpid()}, since {since}"


class MemoryLocks:
    def __init__(self) -> None:
        self._runners: dict[str, str] = {}
        self._guard = threading.Lock()

    @contextmanager
    def acquire(self, name: str) -> Iterator[HeldLock]:
        with self._guard:
            if runner := self._runners.get(name):
                raise Held(runner)
            self._runners[name] = this_runner()
        try:
            yield HeldLock()
        finally:
            del self._runners[name]

    def runner(self, name: str) -> str | None:
        return self._runners.get(name)


class FileLocks:
    """`flock` ends with its process, and two opens in one process also exclude each other."""

    def __init__(self, location: Location) -> None:
        self._location = location
        self._directory = Path(f"{location.file}.locks")

    @contextmanager
    def acquire(self, name: str) -> Iterator[HeldLock]:
        path = self._directory / name
        with self._explained():
            self._directory.mkdir(mode=0o700, exist_ok=True)
            while (descriptor := _try_to_lock(path)) is None:
                # What was in the way may only have been another process taking a look.
                if runner := self.runner(name):
                    raise Held(runner)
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
