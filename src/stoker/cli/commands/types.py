"""`stoker types`."""

from dataclasses import asdict

import click

from stoker.cli import completion, options
from stoker.cli.terminal import out
from stoker.cli.views.types import listing_json, listing_lines, type_lines
from stoker.stacks import Stacks


@click.command(cls=completion.TypeNameCommand)
@click.argument("name", metavar="[TYPE]", required=False, shell_complete=completion.type_names)
@click.option("--json-schema", is_flag=True, help="Print a JSON Schema of templates, for editors.")
@click.option("--project-schema", is_flag=True, help="Print a JSON Schema of stoker.yaml.")
@options.as_json
def command(name: str | None, json_schema: bool, project_schema: bool, as_json: bool) -> None:
    """List the resource types and how well each is tested, or describe one type.

    The end of a name is enough, as in `stoker types nova::server`.
    """
    stacks = Stacks()
    if json_schema and name:
        raise click.UsageError("--json-schema covers every type, so give no TYPE.")
    if project_schema and (json_schema or name):
        raise click.UsageError("Give --project-schema alone.")
    if project_schema:
        out.json(stacks.project_schema())
    elif json_schema:
        out.json(stacks.template_schema())
    elif name is None and as_json:
        out.json(listing_json(stacks.types()))
    elif name is None:
        out.lines(listing_lines(stacks.types()))
    elif as_json:
        out.json(asdict(stacks.describe_type(name)))
    else:
        out.lines(type_lines(stacks.describe_type(name)))
