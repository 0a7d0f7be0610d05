"""Compares the stored outputs with the outputs that a run would leave."""

from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import replace

from stoker.engine.plan.dry_run import DryRun
from stoker.engine.plan.shown_values import value_change
from stoker.engine.references import ROOT_OUTPUTS, AttributeReader, ScopeView
from stoker.engine.tree import Key, Node
from stoker.model.errors import TemplateError
from stoker.model.masking import mark_outputs
from stoker.model.plan import OutputChange, Verb
from stoker.model.values import Value, has_secret, reveal, same


def output_changes(dry_run: DryRun, selected: Set[Key] | None) -> Iterator[OutputChange]:
    detail = dry_run.session.detail
    before = mark_outputs(detail.outputs, detail.parameters)
    after = mark_outputs(dry_run.root.outputs, dry_run.root.frame.parameters)
    for change in _differences(before, after):
        is_partial = selected is not None and change.action == "update"
        if not (is_partial and _reads_skipped_resource(dry_run, change.name, selected or set())):
            yield change
    yield from _nested_changes(dry_run, selected)


def _nested_changes(dry_run: DryRun, selected: Set[Key] | None) -> Iterator[OutputChange]:
    """Named like `web/address`. A value that follows from a resource's change is left out."""
    session = dry_run.session
    for path in sorted(path for path, node in dry_run.nodes.items() if _is_evaluated_stack(node)):
        node, stored = dry_run.nodes[path], session.inventory.current(path)
        if not (node.inner and stored and stored.was_created and stored.outputs is not None):
            continue
        if selected is not None and node.last not in selected:
            continue
        before = mark_outputs(stored.outputs, session.detail.parameters)
        after = mark_outputs(node.inner.outputs, dry_run.root.frame.parameters)
        for change in _differences(before, after):
            if change.action != "update" or not change.after_unknown:
                yield replace(change, name=f"{path}/{change.name}")


def _is_evaluated_stack(node: Node) -> bool:
    return bool(node.inner and node.inner.nested and not node.inner.skipped)


def _differences(before: dict[str, Value], after: dict[str, Value]) -> Iterator[OutputChange]:
    for name in {**after, **before}:
        old, new = before.get(name, {}), after.get(name, {})
        note = ""
        if old and new:
            is_same = same(reveal(old["value"]), reveal(new["value"]))
            if is_same and not (note := _other_difference(old, new)):
                continue
        action: Verb = "update" if old and new else "create" if new else "delete"
        shown = value_change(name, old.get("value"), new.get("value"))
        yield OutputChange(name, action, shown.before, shown.after, shown.after_unknown, note)


def _other_difference(old: dict[str, Value], new: dict[str, Value]) -> str:
    """How two outputs with the same value differ, or "" if they do not."""
    if has_secret(old["value"]) and not has_secret(new["value"]):
        return "its value is no longer hidden"
    if (old.get("description") or "") != (new.get("description") or ""):
        return "its description changes"
    return ""


def _reads_skipped_resource(dry_run: DryRun, output: str, selected: Set[Key]) -> bool:
    """With --only, such an output keeps its stored value."""
    read: list[Node] = []

    class RecordingView(ScopeView):
        def node(self, name: str) -> Node:
            read.append(super().node(name))
            return read[-1]

    root = dry_run.root
    with suppress(TemplateError):
        root.frame.output(
            output, RecordingView(AttributeReader(dry_run.session, ROOT_OUTPUTS), root)
        )
    return any(node.first not in selected for node in read)
