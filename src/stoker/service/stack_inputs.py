"""Reads the template, parameters and environment of a root or nested stack."""

from collections.abc import Collection
from dataclasses import dataclass, field

from stoker.engine.identity import root_identity
from stoker.model.errors import StokerError
from stoker.model.instance import Phase
from stoker.model.masking import mark_outputs
from stoker.model.stack import StackDetail
from stoker.model.values import MASK, Value, display
from stoker.service.app import ServiceApp
from stoker.service.stack_refs import StackRef
from stoker.service.stored_scopes import enter_stored
from stoker.template import Frame, json_parameters, open_root, outline
from stoker.template.document import plain
from stoker.template.source_files import SourceFiles


@dataclass(frozen=True, slots=True)
class StackInputs:
    """Values keep their secret marks."""

    description: str = ""
    parameters: dict[str, Value] = field(default_factory=dict)
    outputs: dict[str, dict[str, Value]] = field(default_factory=dict)
    timeout_mins: int | None = None
    disable_rollback: bool = True
    in_json: Collection[str] = ()
    """Parameters whose lists are not shown with commas."""


def read_inputs(app: ServiceApp, ref: StackRef) -> StackInputs:
    detail = app.store.detail(ref.stack.id)
    timeout, disable_rollback = (
        detail.extras.get("timeout_mins"),
        detail.extras.get("disable_rollback", True),
    )
    if ref.holder is None:
        # Until a stack is first complete, Heat lists its outputs with no values.
        declared = {} if detail.last_good else detail.extras.get("first_outputs", {})
        outputs = detail.outputs or {name: {"description": text} for name, text in declared.items()}
        outputs = mark_outputs(outputs, detail.parameters)
        values = detail.parameters
        has_lists = any(isinstance(value, list) for value in values.values())
        in_json = json_parameters(detail.source) if has_lists and detail.source else ()
        return StackInputs(
            ref.stack.description, values, outputs, timeout, disable_rollback, in_json
        )
    frame = _frame(app, ref, detail)
    identity = {"OS::stack_id": ref.id, "OS::stack_name": ref.name}
    parameters = frame.parameters if frame else {**identity, "OS::project_id": ref.project_id}
    description = frame.description if frame else ""
    in_json = frame.template.json_parameters if frame else ()
    outputs = mark_outputs(ref.holder.outputs or {}, detail.parameters)
    return StackInputs(description, parameters, outputs, timeout, True, in_json)


def template(app: ServiceApp, ref: StackRef) -> dict[str, Value]:
    """A group has no template, so it is given one that lists its members."""
    detail = app.store.detail(ref.stack.id)
    if ref.holder is None:
        return outline(detail.source).template if detail.source else {}
    if frame := _frame(app, ref, detail):
        return dict(plain(frame.template.document.root))
    members = app.store.instances(ref.stack.id, scope=ref.path)
    resources = {
        member.name: {"type": member.type, "properties": display(member.properties)}
        for member in members
        if member.phase is Phase.CURRENT
    }
    return {"heat_template_version": "2015-04-30", "resources": resources}


def environment(app: ServiceApp, ref: StackRef, *, for_reader: bool) -> dict[str, Value]:
    """Hidden parameters are masked. For a reader, so are defaults that no template declares."""
    detail = app.store.detail(ref.stack.id)
    if detail.source is None:
        return {}
    merged, source_files = outline(detail.source).environment, SourceFiles(detail.source)
    if ref.holder:
        given = read_inputs(app, ref).parameters
        merged["parameters"] = {k: display(v) for k, v in given.items() if "::" not in k}
    hidden = set(source_files.hidden_names)
    if for_reader:
        hidden |= merged["parameter_defaults"].keys() - source_files.public_names
    for section in ("parameters", "parameter_defaults"):
        merged[section] = {
            k: MASK if k in hidden else display(v) for k, v in merged[section].items()
        }
    return merged


def _frame(app: ServiceApp, ref: StackRef, detail: StackDetail) -> Frame | None:
    """A nested stack's template, bound again from what is stored. None for a group."""
    stack, names = ref.stack, ref.path.split("/")
    paths = ["/".join(names[: depth + 1]) for depth in range(len(names))]
    chain = [e for path in paths for e in app.store.instances(stack.id, path=path) if e.is_scope]
    if detail.source is None or len(chain) != len(paths):
        return None
    identity = root_identity(stack)
    try:
        frame = open_root(detail.source, app.catalogue, identity, lambda warning: None)
        for holder, child in zip(chain, [*chain[1:], None], strict=True):
            entered = enter_stored(frame, holder, [child] if child else [], identity, detail.source)
            if entered is None:
                return None
            frame = entered[0]
    except StokerError:
        return None  # An update has changed the template, and has not reached this stack yet.
    return None if frame.is_group else frame
