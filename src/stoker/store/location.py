"""Turns the state's URL into a database driver and the paths of the related files."""

import os
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from stoker.model.errors import StateError

_DRIVERS = {
    "sqlite": "sqlite",
    "postgresql": "postgresql+psycopg",
    "postgres": "postgresql+psycopg",
    "mariadb": "mariadb+pymysql",
    "mysql": "mariadb+pymysql",
}
_FORMS = (
    "Set STOKER_STATE to sqlite:////path/state.db, postgresql://user:password@host/database or "
    "mariadb://user:password@host/database. Percent-encode any @, : or / in the password."
)


@dataclass(frozen=True, slots=True)
class Location:
    url: URL
    file: Path | None = None

    @property
    def backend(self) -> str:
        return self.url.get_backend_name()

    @property
    def in_memory(self) -> bool:
        return self.backend == "sqlite" and self.file is None

    @property
    def directory(self) -> Path | None:
        if self.in_memory:
            return None
        return self.file.parent if self.file else _data_directory()

    @property
    def key_file(self) -> Path | None:
        if self.in_memory:
            return None
        if chosen := os.environ.get("STOKER_KEY_FILE"):
            return Path(os.path.expanduser(chosen)).absolute()
        return Path(f"{self.file}.key") if self.file else _data_directory() / "server.key"

    def __str__(self) -> str:
        """Safe to show. The query is left out, as it too can hold a password."""
        shown = self.url.set(drivername=self.backend, query={})
        return str(self.file or shown.render_as_string(hide_password=True))


def locate(text: str | None) -> Location:
    text = (text or os.environ.get("STOKER_STATE", "")).strip()
    try:
        url = make_url(text) if text else URL.create("sqlite", database=_default_file())
    except (ArgumentError, ValueError):
        raise StateError("The state's URL is not a database URL.", hint=_FORMS) from None
    if url.get_backend_name() not in _DRIVERS:
        raise StateError(f"State cannot be kept in {url.get_backend_name()!r}.", hint=_FORMS)
    url = url.set(drivername=_DRIVERS[url.get_backend_name()])
    if url.drivername != "sqlite":
        # With a bare @ in the password, the rest of it is taken for the host, and would be shown.
        if not url.database or "@" in f"{url.host}{url.database}":
            raise StateError("The state's URL does not name a host and a database.", hint=_FORMS)
        return Location(url)
    if url.host:
        raise StateError("A SQLite URL has three slashes before its path.", hint=_FORMS)
    if url.database in (None, "", ":memory:"):
        return Location(URL.create("sqlite"))
    # Links are followed, so that two names for one file share its locks and its key.
    file = Path(os.path.realpath(os.path.expanduser(str(url.database))))
    return Location(URL.create("sqlite", database=str(file)), file)


def _default_file() -> str:
    return str(_data_directory() / "state.db")


def _data_directory() -> Path:
    from platformdirs import user_data_path

    return user_data_path("stoker", appauthor=False)
