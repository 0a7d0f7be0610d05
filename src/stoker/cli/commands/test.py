"""`stoker test`."""

from pathlib import Path

import click

from stoker.cli import options
from stoker.cli.terminal import out
from stoker.cli.views.junit import junit_report
from stoker.cli.views.template_tests import result_json, result_lines, summary_line
from stoker.stacks import Stacks


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(exists=True))
@click.option(
    "--junit-xml",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also write the results to this file, for a CI server.",
)
@options.as_json
def command(paths: tuple[str, ...], junit_xml: Path | None, as_json: bool) -> None:
    """Run *.test.yaml files in a temporary sandbox, with no cloud, credentials or state.

    A PATH is a test file, or a folder to search. The default is the current folder. It exits with 0
    if every step passed.
    """
    results = []
    for result in Stacks().test(paths or ["."]):
        results.append(result)
        if not as_json:
            out.lines(result_lines(result))
    is_ok = all(result.ok for result in results)
    if as_json:
        out.json({"ok": is_ok, "files": [result_json(result) for result in results]})
    else:
        out.lines([summary_line(results)])
    if junit_xml:
        junit_xml.parent.mkdir(parents=True, exist_ok=True)
        junit_xml.write_bytes(junit_report(results))
    click.get_current_context().exit(0 if is_ok else 1)
