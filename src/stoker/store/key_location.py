"""The record that the state's key is in Barbican, and the interface through which it is read.

The record is written in the same transaction as the data keys that the key seals. So whoever has
the database knows which secret opens it, and two processes cannot disagree.
"""

from dataclasses import dataclass
from typing import Protocol

from sqlalchemy import Connection, delete, insert, inspect, select

from stoker.store import codec
from stoker.store.tables import key_location


@dataclass(frozen=True, slots=True)
class KeySecret:
    """A Barbican secret whose payload is the text of a key file."""

    id: str
    url: str
    """For people and their clients. Stoker uses the catalog's endpoint."""
    cloud: str
    """The name in clouds.yaml of the cloud in which it was created."""
    project_id: str
    project_name: str
    region: str

    def __str__(self) -> str:
        return f"the Barbican secret {self.id} (project {self.project_name}, region {self.region})"


class KeyVault(Protocol):
    """Each method blocks, and raises `StateError` if it fails."""

    def read(self, secret: KeySecret) -> str: ...

    def create(self, text: str, beside: KeySecret | None) -> KeySecret:
        """Store the text, and check that it can be read. `beside` fixes the project."""

    def delete(self, secret: KeySecret) -> None: ...


def stored_secret(connection: Connection) -> KeySecret | None:
    # `doctor` reads a database whose schema it has not upgraded.
    if not inspect(connection).has_table(key_location.name):
        return None
    body = connection.scalar(select(key_location.c.body))
    return codec.decode(KeySecret, body) if body else None


def store_secret(connection: Connection, secret: KeySecret | None) -> None:
    connection.execute(delete(key_location))
    if secret:
        connection.execute(insert(key_location), {"number": 1, "body": codec.encode(secret)})
