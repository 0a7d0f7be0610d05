"""Keeps a repair from reporting success for a difference that is still there."""

import asyncio
from collections.abc import Iterator

from stoker.engine.context import InstanceContext
from stoker.engine.decide import Decision
from stoker.engine.tree import Node
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import ResourceFailed

_PAUSES = (0, 1, 4)
"""A service with replicas may show the old value for a moment."""


def irreparable(node: Node, decision: Decision) -> Iterator[Diagnostic]:
    """The drift that no update can undo. It stops a run that was asked to undo it."""
    for each in decision.irreparable if decision.instance else ():
        assert each.obstacle
        yield Diagnostic(
            "error" if decision.must_repair else "warning",
            each.obstacle.message,
            node.definition.locate(each.property),
            each.obstacle.suggestion,
            node.path,
            refusal=decision.must_repair,
        )


async def confirm_repair(ctx: InstanceContext) -> None:
    """A service may accept a change and not make it."""
    for pause in _PAUSES:
        await asyncio.sleep(pause)
        ctx.clear_last_read()
        differences = await ctx.type.drift(ctx)
        if not (left := {e.property for e in differences if not e.obstacle} & ctx.repairs):
            return
    raise ResourceFailed(
        f"the cloud accepted the update, but {', '.join(sorted(left))} still differs",
        hint=f"`stoker drift` shows the cloud's value. Put that in the template, "
        f"or use `stoker up --replace {ctx.path}`.",
    )
