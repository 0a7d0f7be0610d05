"""`stoker protect`."""

import click

from stoker.cli import options
from stoker.cli.context import with_stacks
from stoker.cli.terminal import err
from stoker.stacks import Stacks


@click.command()
@options.name
@options.resource(required=False)
@options.lock_timeout
@with_stacks
def command(stacks: Stacks, name: str, resource: str | None) -> None:
    """Forbid any plan that would replace, rebuild or delete RESOURCE.

    Without RESOURCE, every resource in the stack is protected.
    """
    stacks.protect(name, resource)
    err.line(f"Protected {resource or 'everything'} in {name}.")
