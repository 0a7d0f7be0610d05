"""`--listen` and `--guest-url`: lets guests reach a command for as long as it runs."""

from functools import wraps
from typing import Any

import click

from stoker.cli import options
from stoker.cli.context import Command
from stoker.stacks import Stacks

_listen = click.option(
    "--listen",
    type=options.address,
    metavar="HOST:PORT",
    help="Receive servers' signals and polls at this address, instead of through Swift.",
)


def with_listener(command: Command) -> Command:
    """For an async command that takes `stacks`. Put it below `with_stacks`."""

    @wraps(command)
    async def listening(
        stacks: Stacks, listen: tuple[str, int] | None, guest_url: str | None, **arguments: Any
    ) -> Any:
        if listen:
            from stoker.api.listening import for_guests

            async with for_guests(stacks, listen, guest_url):
                return await command(stacks, **arguments)
        if guest_url:  # A service on the same state answers there.
            stacks.set_guest_url(guest_url)
        return await command(stacks, **arguments)

    return _listen(options.guest_url(listening))
