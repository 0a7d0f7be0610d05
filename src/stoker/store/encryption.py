"""Encrypts records whole, with AES-GCM.

Records are sealed with a numbered data key. The data keys are in the database, sealed with the key
in STOKER_KEY, Barbican or the key file. So a rotation takes effect in one transaction, and whatever
a running process still writes with an older data key stays readable.

A sealed record is the key's number (4 bytes), a compression flag (1), a nonce (12) and the data.
"""

import hmac
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import Connection, Table, insert, select, update

from stoker.model.errors import StateError
from stoker.store import codec, keyfile, tables
from stoker.store.database import Database, unusable
from stoker.store.key_location import KeySecret, KeyVault, store_secret, stored_secret

T = TypeVar("T")

_HEADER, _NONCE = 5, 12
_COMPRESS_ABOVE = 8192
_BATCH = 500
_DATA_KEYS = select(tables.data_keys).order_by(tables.data_keys.c.number)


class _Cipher:
    def __init__(self, key: bytes, number: int = 0) -> None:
        from cryptography.exceptions import InvalidTag
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        self._aes, self._mismatch = AESGCM(key), InvalidTag
        self._digest_key = hmac.digest(key, b"digests", "sha256")
        self._plain, self._compressed = number.to_bytes(4) + b"\0", number.to_bytes(4) + b"\1"

    def seal(self, data: bytes) -> bytes:
        header, nonce = self._plain, os.urandom(_NONCE)
        if len(data) > _COMPRESS_ABOVE:
            header, data = self._compressed, zlib.compress(data, 1)
        return header + nonce + self._aes.encrypt(nonce, data, header)

    def digest(self, text: str) -> str:
        return hmac.digest(self._digest_key, text.encode(), "sha256").hex()

    def open(self, sealed: bytes) -> bytes | None:
        """None if the data was sealed with another key, or has been altered."""
        header, start = sealed[:_HEADER], _HEADER + _NONCE
        try:
            data = self._aes.decrypt(sealed[_HEADER:start], sealed[start:], header)
        except (self._mismatch, ValueError):
            return None
        return zlib.decompress(data) if header == self._compressed else data


class RecordCipher:
    def __init__(self, database: Database, vault: Callable[[], KeyVault] | None = None) -> None:
        """`vault` is called only if the key is in Barbican, or is to be put there."""
        self._database = database
        self._vault = cache(vault or _no_vault)
        self._vault_keys: dict[KeySecret, list[bytes]] = {}
        self._given_keys = [] if database.location.in_memory else keyfile.from_environment()
        self._file = None if self._given_keys else database.location.key_file
        self._ciphers: dict[int, _Cipher] = {}

    @property
    def key_file(self) -> Path | None:
        return None if self.key_secret else self._file

    @property
    def key_secret(self) -> KeySecret | None:
        return self._database.read(stored_secret)

    @property
    def key_source(self) -> str:
        if self._given_keys:
            return "STOKER_KEY"
        return str(self.key_secret or self._file or "this state")

    def seal(self, record: Any) -> bytes:
        return self._newest().seal(codec.encode(record).encode())

    def open(self, kind: type[T], sealed: bytes, **overrides: Any) -> T:
        return codec.decode(kind, self.open_text(sealed), **overrides)

    def open_text(self, sealed: bytes) -> str:
        return self._decrypt(sealed).decode()

    def keyed_digests(self, text: str) -> list[str]:
        """A digest under each data key, newest first. An unkeyed one would confirm a guess."""
        if not self._ciphers:
            self.unlock()
        return [cipher.digest(text) for cipher in reversed(self._ciphers.values())]

    def seal_for_export(self, record: Any) -> bytes:
        """Sealed with the key file's own key, so that it can be opened without this database."""
        self.unlock()
        return self._export_ciphers()[0].seal(codec.encode(record).encode())

    def open_export(self, kind: type[T], sealed: bytes, key_file: Path | None) -> T | None:
        opened = (cipher.open(sealed) for cipher in self._export_ciphers(key_file))
        return next((codec.decode(kind, data.decode()) for data in opened if data), None)

    def has_key(self) -> bool:
        return bool(self._database.read(_wrapped_keys))

    def initialize(self, *, in_barbican: bool = False) -> bool:
        """Create the first key.

        Returns False if a key exists, and raises if it cannot be loaded.
        """
        is_new = not (self._database.location.in_memory or self.has_key())
        if is_new and in_barbican:
            is_new = self._make_first_key_in_barbican()
        elif is_new:
            self._make_first_key()
        if in_barbican and not self.key_secret:
            raise StateError(
                "The state already has a key, which is not in Barbican.",
                hint="To move to a key in Barbican, run `stoker state rotate-key --barbican`.",
            )
        self.unlock()
        return is_new

    def unlock(self) -> None:
        """Load any data keys that are new."""
        if self._database.location.in_memory:
            self._ciphers = self._ciphers or {1: _Cipher(os.urandom(keyfile.KEY_BYTES), 1)}
            return
        if not (wrapped := self._database.read(_wrapped_keys)):
            # A key created implicitly would exist only on the first machine that used the database.
            if self._database.backend != "sqlite" and not self._given_keys:
                raise StateError(
                    f"The state at {self._database.location} has no key yet.",
                    hint="If it is meant to be new, run `stoker state init` once, and keep the "
                    "key safe. To use a key of your own, set STOKER_KEY first. To keep the key in "
                    "the cloud, add --barbican.",
                )
            wrapped = self._make_first_key()
        if wrapped.keys() != self._ciphers.keys():
            # The location is read second: after a rotation, the new secret has the old keys too.
            keys = self._unwrap(wrapped, self.key_secret)
            self._ciphers = {number: _Cipher(key, number) for number, key in keys.items()}

    def rotate(self, *, in_barbican: bool | None = None) -> None:
        """Rotate the key. `in_barbican` moves it to Barbican or to the file; None leaves it.

        The recorded secret or the key file opens the state after every step, so interruption is
        safe.
        """
        old = self.key_secret
        beside = old if in_barbican is None else None
        if self._given_keys and not (in_barbican or beside):
            raise StateError(
                "The key comes from STOKER_KEY, so a new key could not be saved.",
                hint="Put its text in a file, set STOKER_KEY_FILE to that file, unset STOKER_KEY "
                "and run this again. Then store the file's new text as STOKER_KEY.",
            )
        self.unlock()
        if self._database.location.in_memory:
            return
        older, file = self._keys(old), self._file
        if in_barbican or beside:
            keys = [os.urandom(keyfile.KEY_BYTES), *older]
            new = self._create_secret(keys, beside)
            self._database.write(lambda it: self._rewrap(it, old, new, lambda: keys[0]))
            self._given_keys = []
        else:
            assert file
            add_key = partial(keyfile.add_key, file, older)
            self._database.write(lambda it: self._rewrap(it, old, None, add_key))
        self.unlock()
        for table in tables.SEALED:
            self._reseal(table)

    def _keys(self, secret: KeySecret | None) -> list[bytes]:
        if self._given_keys or secret is None:
            return keyfile.read(self._file) if self._file else self._given_keys
        if secret not in self._vault_keys:
            try:
                self._vault_keys[secret] = keyfile.parse(self._vault().read(secret))
            except ValueError:
                hint = "Set STOKER_KEY to a backup of the key."
                raise unusable(self._database.location, f"{secret} is not a key", hint) from None
        return self._vault_keys[secret]

    def _create_secret(self, keys: list[bytes], beside: KeySecret | None) -> KeySecret:
        secret = self._vault().create(keyfile.as_text(keys), beside)
        self._vault_keys[secret] = keys
        return secret

    def _export_ciphers(self, key_file: Path | None = None) -> list[_Cipher]:
        if self._database.location.in_memory and not key_file:
            return [self._newest()]
        return [*map(_Cipher, keyfile.read(key_file) if key_file else self._keys(self.key_secret))]

    def _newest(self) -> _Cipher:
        if not self._ciphers:
            self.unlock()
        return next(reversed(self._ciphers.values()))

    def _decrypt(self, sealed: bytes) -> bytes:
        number = int.from_bytes(sealed[:4])
        if number not in self._ciphers:
            self.unlock()
        data = self._ciphers[number].open(sealed) if number in self._ciphers else None
        if data is None:
            hint = "Restore the database from a backup."
            raise unusable(self._database.location, "an encrypted record is damaged", hint)
        return data

    def _make_first_key(self) -> dict[int, bytes]:
        keys = keyfile.read_or_create(self._file) if self._file else self._given_keys
        self._add_first_data_key(keys[0], None)
        return self._database.read(_wrapped_keys)

    def _make_first_key_in_barbican(self) -> bool:
        """False if another process was first. Its key is then the state's."""
        keys = self._given_keys or [os.urandom(keyfile.KEY_BYTES)]
        secret = self._create_secret(keys, None)
        if not (was_first := self._add_first_data_key(keys[0], secret)):
            with suppress(StateError):  # An unused secret does no harm.
                self._vault().delete(secret)
        return was_first

    def _add_first_data_key(self, key: bytes, secret: KeySecret | None) -> bool:
        row = {"number": 1, "wrapped": _Cipher(key).seal(os.urandom(keyfile.KEY_BYTES))}

        def add(connection: Connection) -> bool:
            self._database.insert_if_absent(connection, tables.data_keys, row)
            was_first = _wrapped_keys(connection)[1] == row["wrapped"]
            if was_first:
                store_secret(connection, secret)
            return was_first

        return self._database.write(add)

    def _unwrap(self, wrapped: dict[int, bytes], secret: KeySecret | None) -> dict[int, bytes]:
        candidates = self._keys(secret)
        for wrapper in map(_Cipher, candidates):
            keys = {n: key for n, sealed in wrapped.items() if (key := wrapper.open(sealed))}
            if len(keys) == len(wrapped):
                return keys
        if self._given_keys:
            raise StateError(
                f"The state at {self._database.location} is encrypted, "
                "and STOKER_KEY holds a different key.",
                hint="Set STOKER_KEY to this state's newest key, or unset it to use "
                f"{secret or 'a key file'}.",
            )
        if secret:
            hint = "Set STOKER_KEY to a backup of the key."
            raise unusable(self._database.location, f"{secret} holds a different key", hint)
        fault = "holds a different key" if candidates else "is missing"
        raise StateError(
            f"The state at {self._database.location} is encrypted, "
            f"and the key file {self._file} {fault}.",
            hint="Put its key file there, from a backup or from the machine that made or last "
            "rotated it. Or set STOKER_KEY_FILE to where that file is, or STOKER_KEY to its text.",
        )

    def _rewrap(
        self,
        connection: Connection,
        old: KeySecret | None,
        new: KeySecret | None,
        new_key: Callable[[], bytes],
    ) -> None:
        table = tables.data_keys
        # This row lock keeps two rotations from running at once.
        connection.execute(select(table).where(table.c.number == 1).with_for_update())
        if (current := stored_secret(connection)) != old:
            if current == new:  # This commit has taken effect, and its reply was lost.
                return
            raise StateError("Another process has just rotated the key.", hint="Try again.")
        keys = self._unwrap(_wrapped_keys(connection), old)
        wrapper = _Cipher(new_key())
        store_secret(connection, new)
        for number, key in keys.items():
            rewrap = update(table).where(table.c.number == number)
            connection.execute(rewrap, {"wrapped": wrapper.seal(key)})
        fresh = wrapper.seal(os.urandom(keyfile.KEY_BYTES))
        connection.execute(insert(table), {"number": max(keys) + 1, "wrapped": fresh})

    def _reseal(self, table: Table) -> None:
        """Encrypt a table again in batches, so that running stacks are not blocked."""
        sequence, done = table.c.sequence, 0

        def batch(connection: Connection) -> int:
            query = select(sequence, table.c.body).where(sequence > done).order_by(sequence)
            rows = connection.execute(query.limit(_BATCH).with_for_update()).all()
            for row in rows:
                body = self._newest().seal(self._decrypt(row.body))
                connection.execute(update(table).where(sequence == row.sequence), {"body": body})
            return int(rows[-1].sequence) if rows else 0

        while done := self._database.write(batch):
            continue


def _no_vault() -> KeyVault:
    raise StateError("The state's key is in Barbican, but it was opened with no cloud.")


def _wrapped_keys(connection: Connection) -> dict[int, bytes]:
    return {row.number: row.wrapped for row in connection.execute(_DATA_KEYS)}
