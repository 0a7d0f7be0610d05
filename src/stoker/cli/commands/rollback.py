"""`stoker rollback`."""

import click

from stoker.cli import options
from stoker.cli.applying import confirm_and_apply, planned, report_outcome
from stoker.cli.context import with_stacks
from stoker.cli.listener import with_listener
from stoker.stacks import Stacks


@click.command()
@options.name
@options.yes
@options.allow_data_loss
@options.timeout
@options.as_json
@with_stacks
@with_listener
async def command(
    stacks: Stacks,
    name: str,
    yes: bool,
    allow_data_loss: bool,
    allow_data_loss_of: tuple[str, ...],
    timeout: float | None,
    as_json: bool,
) -> int:
    """Return a stack to the last template that was applied in full. It shows the plan first."""
    async with planned(stacks.prepare_rollback(name)) as pending:
        outcome = await confirm_and_apply(
            pending,
            "Roll back",
            yes=yes,
            timeout=timeout,
            allow_data_loss=allow_data_loss,
            allow_data_loss_of=allow_data_loss_of,
        )
    return report_outcome(stacks, pending.plan, outcome, as_json=as_json)
