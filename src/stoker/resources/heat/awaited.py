"""How a type that waits for guests says which guests, so that a failure can be explained."""

from collections.abc import Sequence
from dataclasses import dataclass

from stoker.model.resource import Context


@dataclass(frozen=True, slots=True)
class AwaitedGuests:
    urls: Sequence[str] = ()
    """The URLs that the guests have to reach, without their secrets."""
    server_id: str | None = None
    """None means every server that was given one of the URLs."""


class WaitsForGuests:
    def awaited_guests(self, ctx: Context) -> AwaitedGuests:
        raise NotImplementedError
