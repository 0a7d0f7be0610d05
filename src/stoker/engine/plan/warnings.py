"""The warnings that a plan gives about order, outputs and parameters."""

from collections.abc import Iterator

from stoker.engine.graph import Edge
from stoker.engine.plan.dry_run import DryRun
from stoker.engine.tree import Key
from stoker.model.diagnostics import Diagnostic
from stoker.model.values import Secret, has_secret, reveal, same


def dropped_edge(dry_run: DryRun, edge: Edge[Key]) -> Diagnostic:
    path, needed = edge.node[1], edge.needs[1]
    message = f"it does not wait for {needed}, which comes after it, although {edge.reason}"
    position = dry_run.nodes[path].definition.position
    return Diagnostic("warning", message, position, resource=path)


def failing_outputs(dry_run: DryRun) -> Iterator[Diagnostic]:
    for name, output in dry_run.root.outputs.items():
        if "error" in output:
            yield Diagnostic("warning", f"the output {name!r} fails: {output['error']}")


def defaulted_parameters(dry_run: DryRun) -> Iterator[Diagnostic]:
    """The parameters that had a value in the last run, and now take their default."""
    frame, detail = dry_run.root.frame, dry_run.session.detail
    for name in sorted(frame.defaulted - set(detail.defaulted)):
        before, after = detail.parameters.get(name), frame.parameters.get(name)
        if name in detail.parameters and not same(reveal(before), reveal(after)):
            before = Secret(before) if has_secret(after) else before
            yield Diagnostic(
                "warning",
                f"the parameter {name} falls back from {before!r} to its default, {after!r}",
                suggestion="give it again, or accept the default with --reset-inputs",
            )
