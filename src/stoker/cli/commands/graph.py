"""`stoker graph`."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import click

from stoker.cli import completion, options
from stoker.cli.context import with_stacks
from stoker.cli.files import write_privately
from stoker.cli.terminal import Line, err, out
from stoker.cli.views.diagnostics import diagnostic_lines
from stoker.model.plan import Link
from stoker.model.report_data import ReportData
from stoker.report.diagrams import dot, mermaid
from stoker.report.page import page
from stoker.report.wait_chain import wait_chain
from stoker.stacks import Stacks

_FORMATS = {"html": page, "dot": dot, "mermaid": mermaid}
_SUFFIXES = {".html": "html", ".htm": "html", ".mmd": "mermaid", ".mermaid": "mermaid"}


@click.command()
@options.optional_name
@options.template
@options.inputs
@click.option(
    "--format",
    type=click.Choice(list(_FORMATS)),
    help="[default: from the output file's suffix, or dot]",
)
@click.option("-o", "--output", type=options.FILE, help="Write to this file.")
@click.option(
    "--why",
    nargs=2,
    metavar="A B",
    shell_complete=completion.resource_paths,
    help="Print the dependencies that make A wait for B.",
)
@options.as_json
@with_stacks
async def command(
    stacks: Stacks,
    name: str | None,
    template: str | None,
    environments: list[str],
    parameters: dict[str, str],
    format: str | None,
    output: Path | None,
    why: tuple[str, str] | None,
    as_json: bool,
) -> int:
    """Draw the dependency graph of a stack or of a template.

    With -t it needs no cloud and no state, and a parameter may be left without a value.
    """
    if (why or as_json) and (format or output):
        raise click.UsageError("--why and --json print text, and take no --format or --output.")
    if template and not name:
        source = stacks.gather(template, environments, parameters)
        data = await stacks.reports.of_template(source)
    elif name and not (template or environments or parameters):
        data = replace(await stacks.reports.of_stack(name), runs=[])
    else:
        raise click.UsageError("Give either a stack's name, or a template with -t and its inputs.")
    err.lines(diagnostic_lines(data.diagnostics))
    status = 1 if data.diagnostics else 0
    if why:
        return _explain(data, *why, as_json=as_json) or status
    if as_json:
        resources = [{"path": each.path, "type": each.type} for each in data.resources]
        links, groups = list(map(asdict, data.links)), list(map(asdict, data.link_groups))
        out.json({"resources": resources, "links": links, "link_groups": groups})
        return status
    draw = _FORMATS[format or _SUFFIXES.get(output.suffix.lower() if output else "", "dot")]
    if output:
        write_privately(output, draw(data))
    else:
        out.verbatim(draw(data))
    return status


def _explain(data: ReportData, waiter: str, awaited: str, *, as_json: bool) -> int:
    links = wait_chain(data, waiter, awaited)
    if as_json:
        out.json([asdict(each) for each in links])
    elif links:
        out.lines(_chain_lines(links))
    else:
        out.line((waiter, "strong"), " does not wait for ", (awaited, "strong"), ".")
        if opposite := wait_chain(data, awaited, waiter):
            out.lines([["It is the other way round:"], [], *_chain_lines(opposite)])
    return 0 if links else 1


def _chain_lines(links: list[Link]) -> Iterator[Line]:
    for link in links:
        yield [(link.resource, "strong"), " waits for ", (link.waits_for, "strong")]
        yield ["  ", ("inferred: " if link.inferred else "", "warn"), (link.reason, "dim")]
