"""Deterministic IDs, so that a repeated step writes the same document."""

import uuid

from stoker.model.resource import Context

_NAMESPACE = uuid.UUID("5b1f0c0e-7d0b-4a53-9a55-3f6f6b657221")


def derived_id(ctx: Context, *purpose: object) -> uuid.UUID:
    """A UUID that is stable and unique for one instance and purpose."""
    return uuid.uuid5(_NAMESPACE, "/".join(map(str, (ctx.mark, *purpose))))
