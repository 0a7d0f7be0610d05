"""`--report FILE`: a page about what a command did, written whether or not it succeeded."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from stoker.cli import options
from stoker.cli.context import Command
from stoker.cli.files import write_privately
from stoker.cli.terminal import err
from stoker.model.clock import now
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import StokerError, TemplateError
from stoker.stacks import Stacks

if TYPE_CHECKING:
    from stoker.model.report_data import ReportData


@dataclass(slots=True)
class Report:
    """The command replaces `data` as it learns more."""

    data: "ReportData"
    began: float = field(default_factory=now)


def _check_writable(_: click.Context, __: click.Parameter, file: Path | None) -> Path | None:
    """Fail now, and not after an hour's run."""
    if file and not (file.exists() or os.access(f"{file.parent}/.", os.W_OK)):
        raise click.BadParameter(f"{file.parent} is not a folder that can be written to.")
    return file


report_option = click.option(
    "--report", type=options.FILE, callback=_check_writable, help="Also write a report, as HTML."
)


def with_report(command: Command) -> Command:
    """Passes `report`, or None, to an async command. Put it below `with_stacks`."""

    @wraps(command)
    async def reported(stacks: Stacks, report: Path | None, **arguments: Any) -> Any:
        with reporting(report, arguments.get("name", "sweep")) as opened:
            return await command(stacks, report=opened, **arguments)

    return report_option(reported)


@contextmanager
def reporting(file: Path | None, name: str) -> Iterator[Report | None]:
    if file is None:
        yield None
        return
    from stoker.model.report_data import ReportData

    report = Report(ReportData(name))
    try:
        yield report
    except StokerError as error:
        own = [Diagnostic("error", error.message, suggestion=error.hint)]
        report.data.diagnostics += error.diagnostics if isinstance(error, TemplateError) else own
        write_page(file, report.data)
        raise
    write_page(file, report.data)


def write_page(file: Path, data: "ReportData") -> None:
    from stoker.report.page import page

    write_privately(file, page(data))
    err.line("Report: ", (str(file), "active"))
