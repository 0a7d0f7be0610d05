"""`stoker events`."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress

import click

from stoker.cli import options
from stoker.cli.context import with_stacks
from stoker.cli.terminal import out
from stoker.cli.views.stacks import event_json, event_line
from stoker.cli.views.text import column_width
from stoker.stacks import Event, NotFound, Stacks

_POLL_SECONDS = 0.25


@click.command()
@options.name
@options.resource(required=False)
@click.option("-f", "--follow", is_flag=True, help="Keep printing until the current run ends.")
@options.as_json
@with_stacks
def command(stacks: Stacks, name: str, resource: str | None, follow: bool, as_json: bool) -> None:
    """Print the events of a stack or of one resource, oldest first.

    With --follow, --json prints one object per line.
    """
    if as_json and not follow:
        out.json([event_json(name, event) for event in stacks.events(name, resource=resource)])
        return
    columns = 0
    with suppress(KeyboardInterrupt):
        for events in _batches(stacks, name, resource, follow):
            columns = max(columns, column_width([event.path or name for event in events]))
            if as_json:
                out.write("".join(json.dumps(event_json(name, event)) + "\n" for event in events))
            else:
                out.lines(event_line(name, event, columns) for event in events)


def _batches(stacks: Stacks, name: str, path: str | None, follow: bool) -> Iterator[list[Event]]:
    after = 0
    while True:
        # Checked before reading, so that the run's last events are not missed.
        running = follow and _is_running(stacks, name)
        if events := stacks.events(name, after=after, resource=path):
            after = events[-1].sequence
            yield events
        if not running or out.abandoned:
            return
        time.sleep(_POLL_SECONDS)


def _is_running(stacks: Stacks, name: str) -> bool:
    try:
        return stacks.runner(name) is not None
    except NotFound:
        return False
