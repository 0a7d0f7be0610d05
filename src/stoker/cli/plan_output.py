"""`--format`, and printing a plan in that format."""

import click

from stoker.cli.applying import stack_phrase
from stoker.cli.terminal import err, out
from stoker.cli.views.diagnostics import diagnostic_lines
from stoker.cli.views.markdown import plans_markdown
from stoker.cli.views.plan import plan_json, plan_lines
from stoker.stacks import Plan, Target


def chosen_format(format: str | None, as_json: bool) -> str:
    if as_json and format not in (None, "json"):
        raise click.UsageError(f"--json and --format {format} disagree. Give only one.")
    return "json" if as_json else format or "text"


def print_plan(plan: Plan, target: Target, format: str) -> None:
    err.lines(diagnostic_lines(plan.diagnostics))
    if format == "json":
        out.json(plan_json(plan))
    elif format == "markdown":
        out.write(plans_markdown([(plan, target)]))
    else:
        out.lines([["Plan for ", *stack_phrase(plan, target), ":"], [], *plan_lines(plan)])
