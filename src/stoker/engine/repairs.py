"""Ensures that a repair does not report success while drift remains."""

import asyncio
from collections.abc import Iterator

from stoker.engine.context import InstanceContext
from stoker.engine.decide import Decision
from stoker.engine.tree import Node
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import ResourceFailed

_PAUSES = (0, 1, 4)
"""Seconds before each read. A service with replicas may briefly show the old value."""


def irreparable(node: Node, decision: Decision) -> Iterator[Diagnostic]:
    """Report drift that no update can undo. It is an error if the user asked for a repair."""
    for difference in decision.irreparable if decision.instance else ():
        assert difference.obstacle
        yield Diagnostic(
            "error" if decision.must_repair else "warning",
            difference.obstacle.message,
            node.definition.locate(difference.property),
            difference.obstacle.suggestion,
            node.path,
            refusal=decision.must_repair,
        )


async def confirm_repair(ctx: InstanceContext) -> None:
    """Read the object back, because a service may accept an update and not apply it."""
    for pause in _PAUSES:
        await asyncio.sleep(pause)
        ctx.clear_last_read()
        differences = await ctx.type.drift(ctx)
        if not (
            left := {difference.property for difference in differences if not difference.obstacle}
            & ctx.repairs
        ):
            return
    raise ResourceFailed(
        f"the cloud accepted the update, but {', '.join(sorted(left))} still differs",
        hint=f"`stoker drift` shows the cloud's value. Put that in the template, "
        f"or use `stoker up --replace {ctx.path}`.",
    )
