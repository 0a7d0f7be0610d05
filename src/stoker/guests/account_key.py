"""The account's key for temporary URLs, which Ceph's gateway needs. A key is never replaced."""

import asyncio
import contextlib
from weakref import WeakValueDictionary

from stoker.guests.urls import SWIFT
from stoker.model.cloud import Cloud
from stoker.model.errors import Forbidden, Unsure

_FIRST, _SECOND = "x-account-meta-temp-url-key", "x-account-meta-temp-url-key-2"
_ATTEMPTS = 6
_SETTLE_SECONDS = 2.0

_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


async def existing(cloud: Cloud) -> list[str]:
    headers = (await cloud.request(SWIFT, "HEAD", "")).headers
    return [headers[name] for name in (_FIRST, _SECOND) if headers.get(name)]


async def ensure(cloud: Cloud, new_key: str) -> list[str]:
    """The account's keys. If it has none, `new_key` is set. Empty if that is not allowed."""
    async with _locks.setdefault(cloud.project_id, asyncio.Lock()):
        for _ in range(_ATTEMPTS):
            if keys := await existing(cloud):
                return keys
            try:
                # The second key, because other tools set the first without looking.
                with contextlib.suppress(Unsure):
                    await cloud.request(SWIFT, "POST", "", headers={_SECOND: new_key})
            except Forbidden:
                return []
            # The write cannot be conditional. If another process wrote at the same moment, both
            # read the same winner after this pause.
            await asyncio.sleep(_SETTLE_SECONDS)
        return await existing(cloud)
