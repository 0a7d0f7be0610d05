"""`stoker down`."""

import click

from stoker.cli import options
from stoker.cli.applying import carry_out, conclude, planned
from stoker.cli.opening import with_stacks
from stoker.stacks import Stacks


@click.command()
@options.name
@options.resources("--retain", "Leave this resource in the cloud.")
@options.yes
@options.timeout
@options.as_json
@with_stacks
async def command(
    stacks: Stacks, name: str, retain: list[str], yes: bool, timeout: float | None, as_json: bool
) -> int:
    """Delete a stack. It needs no template, and takes nothing that is not the stack's own."""
    async with planned(stacks.prepare_down(name, retain=retain)) as pending:
        outcome = await carry_out(pending, "Delete", yes=yes, timeout=timeout)
    return conclude(stacks, pending.plan, outcome, as_json=as_json)
