"""A stack and its plan as the plain data that assertions read. docs/testing.md lists the fields."""

from collections.abc import Iterable

from stoker.engine.identity import covers, is_under
from stoker.engine.name_lookup import as_named
from stoker.engine.plan.planner import PreparedPlan
from stoker.engine.session import Session
from stoker.engine.tree import Node
from stoker.model.assertion import Subject
from stoker.model.masking import mark_outputs
from stoker.model.plan import Change
from stoker.model.scope import PROVIDER_TEMPLATE
from stoker.model.values import Secret, Unknown, Value
from stoker.preview.assertions.outlook import Outlook, is_unexpanded

OUTPUTS = ""
"""What an assertion waits for, in place of a resource's path, if it reads an unknown output."""

Record = dict[str, Value]


class StackView:
    """Each Unknown in a record has, as its source, the path of the resource that holds it."""

    def __init__(
        self, session: Session, changes: Iterable[Change], prepared: PreparedPlan | None
    ) -> None:
        """A stack that is being deleted has no prepared plan."""
        dry_run = prepared.dry_run if prepared else None
        self._session = session
        self.changes = list(changes)
        self.nodes = dict(dry_run.nodes) if dry_run else {}
        self.root = dry_run.root if dry_run else None
        self.outlook = Outlook(session, prepared) if prepared else None

    @property
    def unexpanded(self) -> set[str]:
        """The nested stacks and groups whose resources are not known yet."""
        return {path for path, node in self.nodes.items() if is_unexpanded(node)}

    async def reach(self, source: str, target: str) -> tuple[bool | None, str, list[str]]:
        if self.outlook is None:
            return False, "the stack is deleted", []
        return await self.outlook.reach(source, target)

    async def items(self, subject: Subject, only: str | None = None) -> list[Record]:
        """`only` is a resource's path. Any resource may affect an opening, so all are returned."""
        if subject == "opening":
            return await self.outlook.openings() if self.outlook else []
        if subject == "change":
            return [_change(change) for change in self.changes if only in (None, change.resource)]
        return [self._resource(self.nodes[path]) for path in ([only] if only else self.nodes)]

    async def whole(self, *, with_openings: bool) -> Record:
        """The openings are optional, since they cost requests."""
        root, parameters = self.root, self.root.frame.parameters if self.root else {}
        outputs = mark_outputs(root.outputs, parameters) if root else {}
        values = {name: output["value"] for name, output in outputs.items()}
        return {
            "name": self._session.stack.name,
            "deleting": root is None,
            "parameters": dict(parameters),
            "outputs": self._owned(values, OUTPUTS),
            "resources": await self.items("resource"),
            "changes": await self.items("change"),
            **({"openings": await self.items("opening")} if with_openings else {}),
        }

    def _resource(self, node: Node) -> Record:
        resolved, kind, unknown = node.resolved, node.type.name, Unknown(node.path)
        properties = as_named(node.type, node.properties or {}, node.resolved_names)
        properties = properties | node.type.overridden(properties)
        detail = self._session.detail
        record = {
            "path": node.path,
            "name": node.definition.name,
            # A registry can give a type any other name, so a rule sees the real one.
            "type": node.definition.type if kind == PROVIDER_TEMPLATE else kind,
            "id": node.inner.identity.id if node.inner else node.reference,
            "properties": dict.fromkeys(node.type.schema.properties) | properties,
            "metadata": (resolved.metadata or {}) if resolved else unknown,
            "deletion_policy": resolved.deletion_policy if resolved else unknown,
            "external": resolved.external_id is not None if resolved else unknown,
            "protected": any(is_under(node.path, path) for path in detail.protected)
            or any(covers(pattern, node.path) for pattern in detail.project_protected),
        }
        return {key: self._owned(value, node.path) for key, value in record.items()}

    def _owned(self, value: Value, owner: str) -> Value:
        if isinstance(value, dict):
            return {key: self._owned(item, owner) for key, item in value.items()}
        if isinstance(value, list):
            return [self._owned(item, owner) for item in value]
        if isinstance(value, Secret):
            return Secret(self._owned(value.value, owner))
        if not isinstance(value, Unknown):
            return value
        return self._id_of(value) or Unknown(owner)

    def _id_of(self, unknown: Unknown) -> Value:
        """An ID can only be compared, so a text that equals no other ID can stand in for it."""
        node = self.nodes.get(unknown.source) if unknown.is_reference else None
        if node is None or not node.type.service:
            return None
        return f"(the ID of {node.path})" if isinstance(node.reference, Unknown) else node.reference


def _change(change: Change) -> Record:
    return {
        "path": change.resource,
        "type": change.type,
        "action": change.action,
        "harms": change.harms,
        "rebuild": change.rebuild,
        "retained": change.retained,
        "properties": [changed.name for changed in change.properties],
    }
