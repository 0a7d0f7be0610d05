"""Starts an image's import, and tells from the image's fields whether the import has failed.

A failed import returns the image to `queued`. Glance lists the stores that failed, but the list is
empty if its one store has no name, and Train has no such list.
"""

import asyncio

from stoker.model.clock import backoff, now
from stoker.model.cloud import Cloud, Json
from stoker.resources.glance.api import IMAGE, IMAGES

_FAILED_STORES = "os_glance_failed_import"
_IN_PROGRESS = ("os_glance_import_task", "os_glance_importing_to_stores")
_START_SECONDS = 60


def is_idle(image: Json) -> bool:
    """Whether the image has no data, and Glance is not importing any."""
    return image["status"] == "queued" and not any(map(image.get, _IN_PROGRESS))


def shows_no_import(image: Json) -> bool:
    return is_idle(image) and _FAILED_STORES not in image


def shows_failure(image: Json) -> bool:
    if image["status"] in ("active", "deactivated"):
        return False  # Only a later copy to another store can have failed.
    return bool(image.get(_FAILED_STORES)) or (is_idle(image) and _FAILED_STORES in image)


async def start(cloud: Cloud, id: str, url: str) -> None:
    """Request the import. After this returns, an idle image means that the import has failed."""
    method = {"name": "web-download", "uri": url}
    await cloud.request(IMAGE, "POST", f"/images/{id}/import", json={"method": method})
    # On Train, an import that has yet to start looks the same as an import that has failed.
    pauses, give_up_at = backoff(), now() + _START_SECONDS
    while (image := await cloud.get(IMAGES, id)) and shows_no_import(image) and now() < give_up_at:
        await asyncio.sleep(next(pauses))
