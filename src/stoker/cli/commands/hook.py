"""`stoker hook`."""

import click

from stoker.cli import options
from stoker.cli.context import with_stacks
from stoker.cli.terminal import err
from stoker.stacks import Stacks


@click.group()
def command() -> None:
    """Work with hooks: the breakpoints that an environment sets on resources."""


@command.command()
@options.name
@options.resource()
@click.option("--hook", metavar="HOOK", help="Release it only from this hook, such as pre-create.")
@with_stacks
def clear(stacks: Stacks, name: str, resource: str, hook: str | None) -> None:
    """Release a resource that is paused at a hook."""
    stacks.clear_hook(name, resource, hook)
    err.line(f"Released {resource}.")
