"""Keeps the state's key in Barbican. Implements the store's `KeyVault`.

The store is synchronous, and may be called from a running event loop. So each call here signs in
on a thread and a loop of its own.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import copy_context
from typing import Any, TypeAlias, TypeVar

from stoker.cloud import Connection, connect, secrets
from stoker.cloud.secrets import BARBICAN, SECRETS, STATE_KEY_NAME
from stoker.cloud.settings_loader import is_configured
from stoker.model.errors import Forbidden, Gone, NotFound, Refused, StateError, StokerError
from stoker.store.key_location import KeySecret

T = TypeVar("T")
Account: TypeAlias = str | Mapping[str, Any] | None

_READ_HINT = (
    "Nothing was changed. Try again with credentials for that project, or set STOKER_KEY to a "
    "backup of the key."
)


class BarbicanKeyVault:
    def __init__(self, account: Account, region: str | None, ready_timeout: float) -> None:
        self._account = account
        self._region = region
        self._ready_timeout = ready_timeout
        self._readers: dict[KeySecret, Account] = {}

    def read(self, secret: KeySecret) -> str:
        """Tries the chosen credentials, and then the cloud in which the secret was created."""
        with _explained(f"Cannot read the state's key from {secret}", _READ_HINT):
            try:
                return self._read_as(self._account, secret)
            except StokerError:
                if secret.cloud != self._account and is_configured(secret.cloud):
                    with suppress(StokerError):
                        return self._read_as(secret.cloud, secret)
                raise

    def create(self, text: str, beside: KeySecret | None) -> KeySecret:
        async def store(cloud: Connection) -> KeySecret:
            if beside and cloud.project_id != beside.project_id:
                raise Refused(
                    f"these credentials are for {cloud.project_name}, and the key is in "
                    f"{beside.project_name}",
                    hint="Use that project's credentials, or add --barbican to move the key.",
                )
            body = {"name": STATE_KEY_NAME, "payload": text, "payload_content_type": "text/plain"}
            reply = await cloud.request(BARBICAN, "POST", SECRETS.path, json=body)
            id = secrets.uuid_in(url := reply.json["secret_ref"])
            if (await _payload(cloud, id)).split() != text.split():
                raise StokerError(f"the secret {id} does not have the text that was stored")
            return KeySecret(
                id, url, cloud.name, cloud.project_id, cloud.project_name, cloud.region
            )

        account = self._readers.get(beside, self._account) if beside else self._account
        hint = "The state was not changed. Check the credentials and Barbican, and try again."
        with _explained("Cannot store the state's key in Barbican", hint):
            secret = self._call(account, beside.region if beside else self._region, store)
        self._readers[secret] = account
        return secret

    def delete(self, secret: KeySecret) -> None:
        path = secrets.secret_path(secret.id)
        with _explained(f"Cannot delete {secret}", "It is unused."), suppress(Gone):
            account = self._readers[secret]
            self._call(account, secret.region, lambda it: it.request(BARBICAN, "DELETE", path))

    def _read_as(self, account: Account, secret: KeySecret) -> str:
        text = self._call(account, secret.region, lambda cloud: _payload(cloud, secret.id))
        self._readers[secret] = account
        return text

    def _call(
        self, account: Account, region: str | None, work: Callable[[Connection], Awaitable[T]]
    ) -> T:
        async def connected() -> T:
            timeout = self._ready_timeout
            async with await connect(account, region=region, ready_timeout=timeout) as cloud:
                return await work(cloud)

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(copy_context().run, lambda: asyncio.run(connected())).result()


async def _payload(cloud: Connection, id: str) -> str:
    try:
        secret = await cloud.get(SECRETS, id)
        payload = await secrets.read_payload(cloud, secret) if secret else None
    except Forbidden:
        raise Refused(f"Barbican refuses it to the project {cloud.project_name}") from None
    if payload is None:
        raise NotFound(f"the cloud {cloud.name} has no such secret")
    return payload.decode(errors="replace")


@contextmanager
def _explained(failure: str, hint: str) -> Iterator[None]:
    try:
        yield
    except StokerError as error:
        own_hint = error.hint if isinstance(error, Refused) else None
        raise StateError(f"{failure}: {error.message}", hint=own_hint or hint) from None
