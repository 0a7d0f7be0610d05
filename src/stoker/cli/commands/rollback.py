"""`stoker rollback`."""

import click

from stoker.cli import completion, options
from stoker.cli.applying import confirm_and_apply, planned, report_outcome
from stoker.cli.context import with_stacks
from stoker.cli.listener import with_listener
from stoker.stacks import Stacks


@click.command()
@options.name
@click.option(
    "--to",
    type=int,
    metavar="N",
    shell_complete=completion.revision_numbers,
    help="Apply the inputs of this revision.",
)
@options.yes
@options.allow_data_loss
@options.timeout
@options.as_json
@options.lock_timeout
@with_stacks
@with_listener
async def command(
    stacks: Stacks,
    name: str,
    to: int | None,
    yes: bool,
    allow_data_loss: bool,
    allow_data_loss_of: tuple[str, ...],
    timeout: float | None,
    as_json: bool,
) -> int:
    """Return a stack to the last template that was applied in full, or to an earlier revision.

    It shows the plan and asks first. `stoker history` lists the revisions.
    """
    async with planned(stacks.prepare_rollback(name, to=to)) as pending:
        outcome = await confirm_and_apply(
            pending,
            "Roll back",
            yes=yes,
            timeout=timeout,
            allow_data_loss=allow_data_loss,
            allow_data_loss_of=allow_data_loss_of,
        )
    return report_outcome(stacks, pending.plan, outcome, as_json=as_json)
