"""Refuses to take out a property whose default only the cloud's configuration knows."""

from stoker.model.diagnostics import PropertyIssue
from stoker.model.resource import Context
from stoker.model.shell import shell_option


def refuse_removal(ctx: Context, *names: str) -> list[PropertyIssue]:
    """For `preflight`. A rollback is not refused, and keeps the present value."""
    if not ctx.physical_id or ctx.reverting:
        return []
    return [
        no_default(ctx, name, name)
        for name in names
        if ctx.before.get(name) not in (None, []) and ctx.properties.get(name) in (None, [])
    ]


def no_default(ctx: Context, what: str, property: str) -> PropertyIssue:
    return PropertyIssue(
        f"{what} cannot be taken out, because the cloud chooses its default only at creation",
        property,
        f"give the value that you want, or use {shell_option('--replace', ctx.path)}",
    )
