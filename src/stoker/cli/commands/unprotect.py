"""`stoker unprotect`."""

import click

from stoker.cli import options
from stoker.cli.context import with_stacks
from stoker.cli.project import current_project
from stoker.cli.terminal import err
from stoker.stacks import Stacks


@click.command()
@options.name
@options.resource(required=False)
@options.lock_timeout
@with_stacks
def command(stacks: Stacks, name: str, resource: str | None) -> None:
    """Remove the protection of RESOURCE, or every protection in the stack."""
    stacks.unprotect(name, resource)
    lifted = f"the protection of {resource}" if resource else "every protection"
    err.line(f"Lifted {lifted} in {name}.")
    project = current_project()
    if project and name in project.names and (entry := project.definition.stacks[name]).protect:
        err.line(f"{project.definition.file.path} still protects {', '.join(entry.protect)}.")
