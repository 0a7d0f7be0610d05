"""`stoker state`."""

from pathlib import Path

import click

from stoker.cli import options
from stoker.cli.context import command_line, with_stacks
from stoker.cli.files import write_privately
from stoker.cli.prompts import confirm, target_phrase
from stoker.cli.terminal import err, out
from stoker.cli.views.drift import drift_lines
from stoker.cli.views.text import count, name_list
from stoker.stacks import Stacks


@click.group()
def command() -> None:
    """Edit and maintain the state. None of these commands changes a stack's objects."""


@command.command()
@click.option("--barbican", is_flag=True, help="Keep the key in the project's Barbican.")
@with_stacks
def init(stacks: Stacks, barbican: bool) -> None:
    """Give a new database its key.

    PostgreSQL and MariaDB need this once. The key is taken from STOKER_KEY or the key file. If
    there is neither, a new key is written to the key file.

    With --barbican, a machine needs only the database's URL and the project's credentials.
    """
    state = stacks.state
    if not state.init(barbican=barbican):
        err.line(f"The state already has a key, which is in {state.key_source}.")
        return
    err.line(f"The state is ready, and cannot be read without the key in {state.key_source}.")
    if barbican:
        _say_how_to_back_up(stacks)
    else:
        err.line("Back the key up now. Every machine needs it, in a key file or in STOKER_KEY.")


def _say_how_to_back_up(stacks: Stacks) -> None:
    secret = stacks.state.store.key_secret
    assert secret
    command = f"openstack secret get --payload -f value {secret.url}"
    err.line("Back the key up now. To print it: ", (command, "active"))


@command.command()
@options.name
@options.resource("old")
@click.argument("new")
@options.lock_timeout
@with_stacks
def move(stacks: Stacks, name: str, old: str, new: str) -> None:
    """Rename a resource, or move it to a nested stack.

    OLD and NEW are paths, such as `port` and `web/0/port`. Make the same change in the template,
    then run `up`.
    """
    stacks.state.move(name, old, new)
    err.line(f"Moved {old} to {new}. Run `stoker up` with a template that has it there.")


@command.command()
@options.name
@options.resource()
@click.argument("id")
@options.template
@options.inputs
@options.lock_timeout
@with_stacks
async def adopt(
    stacks: Stacks,
    name: str,
    resource: str,
    id: str,
    template: str | None,
    environments: list[str],
    parameters: dict[str, str],
) -> None:
    """Adopt an existing cloud object as a resource.

    The resource must be in the stack's template, or in the template given with -t. With -t, the
    stack may be new. The stack then owns the object, and `down` deletes it.
    """
    existing = None if template else name
    source = stacks.gather(template, environments, parameters, existing=existing)
    drift = await stacks.state.adopt(name, resource, id, source)
    err.line(f"Adopted {id} as {resource}.")
    if drift:
        err.lines([["It differs from the template, which the next plan will show:"], []])
        err.lines(drift_lines([drift]))


@command.command()
@options.name
@options.resource(required=False)
@options.yes
@options.lock_timeout
@with_stacks
def forget(stacks: Stacks, name: str, resource: str | None, yes: bool) -> None:
    """Remove a resource, or the whole stack, from the state.

    Its objects stay in the cloud, and Stoker no longer tracks them.
    """
    stack = stacks.show(name)
    if not resource and (readers := stacks.state.readers(stack.id)):
        err.line(
            ("warning: ", "warning"),
            f"{name_list(readers)} will keep the outputs last read from {stack.stack_name}, "
            f"and cannot read them again until {stack.stack_name} is restored or imported.",
        )
    if not yes:
        what = (
            f"Forget {resource} of the existing stack "
            if resource
            else "Forget the existing stack "
        )
        where = target_phrase(stack.cloud, stack.project, stack.region)
        confirm(what, (stack.stack_name, "strong"), " ", *where, "?")
    ids = stacks.state.forget(stack.id, resource)
    err.line(f"Forgot {resource or name}.", f" Left as they are: {name_list(ids)}" if ids else "")


@command.command()
@options.name
@click.option("-o", "--out", "file", type=options.FILE, help="Write to this file, not to stdout.")
@options.lock_timeout
@with_stacks
def export(stacks: Stacks, name: str, file: Path | None) -> None:
    """Export a whole stack, encrypted."""
    archive = stacks.state.export(name)
    if file:
        write_privately(file, archive)
    else:
        out.write(archive)
    err.line(f"Exported {name}. Restoring it takes the key in {stacks.state.key_source}.")


@command.command()
@click.argument("file", type=click.Path(dir_okay=False, readable=False, allow_dash=True))
@click.option("--key-file", type=options.FILE, help="The key of the state that exported it.")
@options.lock_timeout
@with_stacks
def restore(stacks: Stacks, file: str, key_file: Path | None) -> None:
    """Put an exported stack into this state."""
    with click.open_file(file, "rb") as archive:
        name = stacks.state.restore(archive.read(), key_file=key_file)
    compare = command_line("drift", name)
    err.line(f"Restored {name}. To compare it with the cloud: ", (compare, "active"))


@command.command("rotate-key")
@click.option(
    "--barbican/--no-barbican",
    default=None,
    help="Move the key to the project's Barbican, or from there to the key file.",
)
@with_stacks
def rotate_key(stacks: Stacks, barbican: bool | None) -> None:
    """Encrypt the state with a new key."""
    stacks.state.rotate_key(barbican=barbican)
    if secret := stacks.state.store.key_secret:
        err.line(f"The new key is in {secret}. Wherever STOKER_KEY is set, unset it.")
        _say_how_to_back_up(stacks)
        return
    err.line(f"The new key is the first line of {stacks.state.key_file}.")
    err.line("Back that file up, and copy it to every machine that shares this state.")


@command.command()
@click.option(
    "--older-than",
    type=options.duration("d"),
    default="30d",
    show_default=True,
    help="A number of days, or a duration such as 12h or 90m.",
)
@options.as_json
@with_stacks
def purge(stacks: Stacks, older_than: float, as_json: bool) -> None:
    """Remove old events, old revisions and deleted stacks from the state, for every cloud."""
    revisions = stacks.state.purge_revisions(older_than)
    purged, events = stacks.state.purge(older_than)
    if as_json:
        out.json({"stacks": purged, "events": events, "revisions": revisions})
    else:
        gone = f"{count(purged, 'deleted stack')} and {count(events, 'event')}"
        out.line(f"Purged {gone}, and trimmed {count(revisions, 'revision')}.")
