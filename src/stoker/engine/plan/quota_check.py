"""Compares a plan's needs with the free quota. A figure that is missing or unsure stops nothing."""

import asyncio
import os
from collections.abc import Mapping

from stoker.engine.session import Session
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import CloudError, Forbidden, Invalid, ServiceAbsent

Quota = tuple[str | None, str, str]
"""Region, service, and that service's name for the quota."""

_SKIP_VARIABLE = "STOKER_SKIP_QUOTA_CHECK"
_READ_TIMEOUT = 10.0
_IF_EXCEEDED = "if the quota is too small, the run fails at the object that exceeds it"


def is_quota_check_skipped() -> bool:
    """Whether the user has said that the cloud does not enforce its quotas."""
    return os.environ.get(_SKIP_VARIABLE, "").lower() in ("1", "true", "yes")


async def check_quotas(session: Session, needed: Mapping[Quota, int]) -> list[Diagnostic]:
    if is_quota_check_skipped():
        return []
    by_service: dict[tuple[str | None, str], dict[str, int]] = {}
    for (region, service, name), amount in needed.items():
        by_service.setdefault((region, service), {})[name] = amount
    checks = (_check_service(session, *where, amounts) for where, amounts in by_service.items())
    return [diagnostic for found in await asyncio.gather(*checks) for diagnostic in found]


async def _check_service(
    session: Session, region: str | None, service: str, needed: Mapping[str, int]
) -> list[Diagnostic]:
    try:
        async with asyncio.timeout(_READ_TIMEOUT):
            free = await session.catalogue.free_quota(session.cloud(region), service)
    except (Forbidden, Invalid, ServiceAbsent):
        return []
    except (CloudError, TimeoutError, KeyError, TypeError):  # The last two: a proxy's own page.
        message = f"the {service} quota could not be read, so it is not checked"
        return [Diagnostic("warning", message, suggestion=_IF_EXCEEDED)]
    diagnostics = []
    for name, amount in needed.items():
        if (left := free.get(name, amount)) is None:
            message = f"the {service} quota for {name} is 0, which the cloud may not enforce"
            diagnostics.append(Diagnostic("warning", message, suggestion=_IF_EXCEEDED))
        elif amount > left:
            message = (
                f"the {service} quota for {name} is too small: this needs {amount} more at its "
                f"peak, and {max(0, left)} are free"
            )
            suggestion = (
                "delete what is not needed, or ask for a larger quota; "
                f"if the cloud does not enforce it, set {_SKIP_VARIABLE}=1"
            )
            diagnostics.append(Diagnostic("error", message, suggestion=suggestion))
    return diagnostics
