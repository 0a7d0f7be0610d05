"""Asks the user for confirmation before a change."""

import signal
import sys

import click

from stoker.cli.terminal import Span, err
from stoker.model.errors import Refused


class CannotAsk(click.ClickException):
    exit_code = 2


def confirm(*question: Span) -> None:
    """Raises unless the answer is yes."""
    if not (sys.stdin and sys.stdin.isatty()):
        raise CannotAsk("There is no terminal to ask on. Add --yes to go ahead without asking.")
    # asyncio's own handler would wait for the answer before it acted on Ctrl-C.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        err.write(err.render([[*question, (" [y/N] ", "strong")]]).removesuffix("\n"))
        answer = sys.stdin.readline()
    finally:
        signal.signal(signal.SIGINT, handler)
    if answer.strip().lower() not in ("y", "yes"):
        raise Refused("The answer was not yes, so nothing was changed.")


def target_phrase(cloud: str, project: str, region: str) -> list[Span]:
    spans: list[Span] = ["in cloud ", (cloud, "strong"), ", project ", (project, "strong")]
    return [*spans, ", region ", (region or "(default)", "strong")]
