"""`stoker reach`."""

from collections.abc import Iterator
from dataclasses import asdict
from ipaddress import ip_network

import click

from stoker.cli import completion, options
from stoker.cli.context import with_stacks
from stoker.cli.progress import progress
from stoker.cli.terminal import Line, out
from stoker.model.reach import PROTOCOLS, Answer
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
    target, protocol, port = _parse_target(target, protocol)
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


def _parse_target(text: str, option: str | None) -> tuple[str, str, int | None]:
    target, colon, service = text.rpartition(":")
    if not colon or text.endswith("]") or _is_address(text):
        target, service = text, ""
    words = service.lower().split("/") if service else []
    named = {word for word in (*words, option) if word in PROTOCOLS}
    numbers = [word for word in words if word not in PROTOCOLS]
    if len(named) > 1:
        raise click.UsageError(f"Give one protocol, not {' and '.join(sorted(named))}.")
    protocol, target = named.pop() if named else "tcp", target.removeprefix("[").removesuffix("]")
    if protocol == "icmp":
        if numbers:
            raise click.UsageError(f"icmp has no ports. Give just {target}.")
        return target, protocol, None
    if len(numbers) != 1 or not numbers[0].isdecimal() or not 0 < int(numbers[0][:6]) < 65536:
        example = f"[{target}]:443" if ":" in target else f"{target or 'db'}:443"
        raise click.UsageError(f"TO:PORT needs a port from 1 to 65535, as in {example}.")
    return target, protocol, int(numbers[0])


def _is_address(text: str) -> bool:
    try:
        ip_network(text, strict=False)
    except ValueError:
        return False
    return True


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
