"""The outputs of a group's own stack: its members' references, and what its parent reads."""

from collections.abc import Iterator
from contextlib import suppress

from stoker.engine.references import AttributeReader, ScopeView
from stoker.engine.session import Session
from stoker.engine.tree import Node
from stoker.model.errors import StokerError
from stoker.model.scope import ScopeType
from stoker.model.values import Value, is_known, select
from stoker.template.document import plain


async def group_outputs(session: Session, group: Node) -> dict[str, Value]:
    """As in Heat, an output is named after the attribute and the path into it."""
    type, members, parent = group.type, group.inner, group.scope
    assert isinstance(type, ScopeType) and members
    reader = AttributeReader(session, f"{parent.path}/")
    has_public_template = not (parent.group or parent.has_secret_template)
    template = plain(parent.frame.template.document.root) if has_public_template else {}

    def attributes(view: ScopeView) -> dict[str, Value]:
        found = {}
        for resource, name, *path in _literal_reads(template):
            if resource == group.definition.name and (shown := type.output_attribute(str(name))):
                with suppress(StokerError):
                    value = select(*view.attribute(resource, shown, path))
                    found[", ".join(map(str, [shown, *path]))] = value
        return found

    outputs = await reader.evaluate(parent, attributes)
    if type.references_output is None:
        return outputs
    references, view = {}, ScopeView(reader, members)
    for name in members.nodes:
        with suppress(StokerError):
            references[name] = view.reference(name)
    known = {name: value for name, value in references.items() if is_known(value)}
    return outputs | {type.references_output: known}


def _literal_reads(data: Value) -> Iterator[list[Value]]:
    """The arguments of `get_attr` calls. A computed argument could put a secret in a name."""
    if isinstance(data, dict):
        call = data.get("get_attr")
        if isinstance(call, list) and call[1:] and all(isinstance(a, str | int) for a in call):
            yield call
        data = list(data.values())
    for item in data if isinstance(data, list) else ():
        yield from _literal_reads(item)
