"""`stoker cancel`."""

import click

from stoker.cli import options
from stoker.cli.context import command_line, with_stacks
from stoker.cli.terminal import err
from stoker.stacks import Stacks


@click.command()
@options.name
@click.option("--rollback", is_flag=True, help="Then go back to the last good template.")
@with_stacks
def command(stacks: Stacks, name: str, rollback: bool) -> None:
    """Stop a run from another shell.

    The runner sends no new requests, and records the replies to those in flight.
    """
    stacks.cancel(name, rollback=rollback)
    watch = command_line("events", name, "--follow")
    err.line(f"Asked the runner of {name} to stop. To watch: ", (watch, "active"))
