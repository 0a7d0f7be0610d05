"""The settings for Temporal, and the checks to make before using it."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from stoker.model.errors import Refused

if TYPE_CHECKING:
    from stoker.service.app import ServiceApp


@dataclass(frozen=True, slots=True, kw_only=True)
class TemporalSettings:
    address: str
    namespace: str = "default"
    queue: str | None = None
    tls: bool = False
    """Any of the files below also turns TLS on."""
    ca: Path | None = None
    cert: Path | None = None
    key: Path | None = None
    api_key_file: Path | None = None

    def queue_of(self, app: "ServiceApp") -> str:
        return self.queue or f"stoker-{app.region}"


def require_library() -> None:
    if find_spec("temporalio") is None:
        raise Refused(
            "Temporal's library is not installed.",
            hint="Install it with: pip install 'stoker[temporal]'",
        )


def require_shared_state(app: "ServiceApp") -> None:
    if not app.store.is_shared:
        raise Refused(
            "The state is in SQLite, which workers on other machines cannot share.",
            hint="Set STOKER_STATE to a PostgreSQL or MariaDB URL, and give every machine the same"
            " key file. One `stoker serve` needs no Temporal.",
        )
    # A process that lacks the key must fail now, before it has taken a stack.
    app.store.unlock()
