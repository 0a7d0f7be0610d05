"""`stoker reach`."""

from collections.abc import Iterator
from dataclasses import asdict

import click

from stoker.cli import completion, options
from stoker.cli.context import with_stacks
from stoker.cli.progress import progress
from stoker.cli.terminal import Line, out
from stoker.model.errors import Refused
from stoker.model.reach import PROTOCOLS, Answer, parse_target
from stoker.stacks import Stacks

_VERDICTS = {
    True: ("Reachable", "success"),
    False: ("Not reachable", "error"),
    None: ("Unknown", "warning"),
}


@click.command()
@options.name
@click.argument("source", metavar="FROM", shell_complete=completion.reach_ends)
@click.argument("target", metavar="TO:PORT", shell_complete=completion.reach_ends)
@click.option(
    "--protocol",
    type=click.Choice(PROTOCOLS, case_sensitive=False),
    help="tcp by default. With icmp, give no port.",
)
@click.option("--exit-code", is_flag=True, help="Exit with 3 unless TO is reachable.")
@options.as_json
@with_stacks
async def command(
    stacks: Stacks,
    name: str,
    source: str,
    target: str,
    protocol: str | None,
    exit_code: bool,
    as_json: bool,
) -> int:
    """Say whether FROM can connect to TO:PORT, and show the path or what stops it.

    Each end is a resource's path, an IP address, a CIDR or `internet`. Put an IPv6 address with a
    port in brackets: [2001:db8::1]:443. TO:53/udp and TO:icmp are short for --protocol.
    """
    try:
        target, protocol, port = parse_target(target, protocol)
    except Refused as error:
        raise click.UsageError(error.message) from None
    source = source.removeprefix("[").removesuffix("]")
    with progress("Reading the project"):
        answer = await stacks.reach(name, source, target, port, protocol=protocol)
    if as_json:
        question = {"stack": name, "from": source, "to": target, "protocol": protocol, "port": port}
        out.json(question | asdict(answer) | {"reason": answer.reason or None})
    else:
        traffic = f"{protocol}/{port}" if port else protocol
        out.lines(_lines(f"{source} to {target} on {traffic}", answer))
    return 3 if exit_code and not answer.reachable else 0


def _lines(question: str, answer: Answer) -> Iterator[Line]:
    verdict, style = _VERDICTS[answer.reachable]
    yield [(verdict, style), f": {question}."]
    for number, step in enumerate(answer.path, 1):
        yield [(f"  {number}. ", "dim"), step]
    if answer.reason:
        yield [
            "  ",
            ("Stopped" if answer.reachable is False else "Because", style),
            f": {answer.reason}",
        ]
