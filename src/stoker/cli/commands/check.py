"""`stoker check`."""

import json
import re
from dataclasses import replace
from pathlib import Path

import click

from stoker.cli import options
from stoker.cli.project import all_option, refuse_with_all
from stoker.cli.terminal import out
from stoker.cli.views.diagnostics import diagnostic_json, diagnostic_lines, severity_counts
from stoker.cli.views.text import count
from stoker.project import FILE_NAME, find_project, require_project_file
from stoker.stacks import Diagnostic, Stacks, TemplateError

# In YAML the version key begins a line. In JSON it is a quoted key.
_VERSION = re.compile(
    r"""(^|["'])(heat_template_version|(AWS|Heat)TemplateFormatVersion)["']?\s*:""", re.MULTILINE
)


@click.command()
@click.argument("files", metavar="TEMPLATE", nargs=-1, type=options.LOCATION)
@click.option(
    "--each",
    "is_batch",
    is_flag=True,
    help="Take any number of files, and check those that are templates.",
)
@all_option
@options.inputs
@options.strict
@options.as_json
def command(
    files: list[str],
    is_batch: bool,
    is_all: bool,
    environments: list[str],
    parameters: dict[str, str],
    strict: bool,
    as_json: bool,
) -> None:
    """Find every mistake in a template, with no cloud and no state.

    It looks inside groups and nested templates. A parameter may be left without a value.
    In a project, TEMPLATE may be the name of a stack, or stoker.yaml itself.
    If there are only warnings, the exit status is 0.
    """
    if is_all:
        refuse_with_all("--environment", "--parameter", "--parameter-file", "--each")
    if bool(files) == is_all:
        raise click.UsageError("Give a TEMPLATE or the name of a stack, or else --all.")
    if files[1:] and not is_batch:
        raise click.UsageError("Give environments with -e, or several templates with --each.")
    templates = [
        file for file in files if not is_batch or _may_be_template(file) or _is_project_file(file)
    ]
    templates = templates if files else [require_project_file()]
    # A nested template is checked alone and inside each parent, so duplicates are dropped.
    distinct = {
        (each.position, each.message): each
        for template in templates
        for each in _check(template, environments, parameters)
    }
    diagnostics = list(distinct.values())
    if strict:
        diagnostics = [replace(each, severity="error") for each in diagnostics]
    valid = all(each.severity != "error" for each in diagnostics)
    if as_json:
        out.json({"valid": valid, "diagnostics": [diagnostic_json(each) for each in diagnostics]})
    elif diagnostics:
        out.lines([*diagnostic_lines(diagnostics), [(severity_counts(diagnostics), "strong")]])
    else:
        checked = templates[0] if len(templates) == 1 else count(len(templates), "template")
        out.line(("✓", "success"), f" No mistakes in {checked}.")
    click.get_current_context().exit(0 if valid else 1)


def _check(template: str, environments: list[str], parameters: dict[str, str]) -> list[Diagnostic]:
    stacks = Stacks()
    try:
        if _is_project_file(template):
            project = stacks.project(template)
            return [each for name in project.names for each in project.check(name)]
        if not Path(template).is_file() and (found := find_project()) and template in found.stacks:
            return stacks.project(found).check(template, None, environments, parameters)
        return stacks.check(stacks.gather(template, environments, parameters))
    except TemplateError as error:
        return error.diagnostics


def _is_project_file(file: str) -> bool:
    return Path(file).name == FILE_NAME and not _may_be_template(file)


def _may_be_template(file: str) -> bool:
    """Judged by the text, since a template that does not parse most needs checking."""
    try:
        content = Path(file).read_bytes()
    except OSError:
        return True
    return bool(_VERSION.search(content.decode(json.detect_encoding(content), "replace")))
