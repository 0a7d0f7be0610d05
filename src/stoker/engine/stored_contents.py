"""Lets a nested stack's or a group's type read its attributes with no template."""

from collections.abc import Mapping, Sequence

from stoker.engine.session import Session
from stoker.model.errors import NotFound
from stoker.model.instance import Instance
from stoker.model.masking import has_secret_id
from stoker.model.scope import ScopeType
from stoker.model.values import Secret, Value, select


class StoredContents:
    """Implements `ScopeContents`, from the attributes that earlier runs stored."""

    def __init__(self, session: Session, holder: Instance) -> None:
        self._session = session
        self._holder = holder
        self.stack_id = holder.physical_id or ""
        self.data: Mapping[str, Value] = holder.data
        self.names: Sequence[str] = list(holder.resource_types)
        self.output_names: Sequence[str] = list(holder.outputs or ())

    @property
    def arn(self) -> str:
        return self._session.identity(self._holder.path).arn

    def output(self, name: str) -> Value:
        return (self._holder.outputs or {}).get(name, {}).get("value")

    def reference(self, name: str) -> Value:
        member = self._member(name)
        type = self._session.inventory.type_of(member)
        if isinstance(type, ScopeType):
            return type.scope_reference(self._inside(member))
        return self._reference_of(member)

    def attribute(self, name: str, attribute: str, path: Sequence[Value] = ()) -> Value:
        member = self._member(name)
        type = self._session.inventory.type_of(member)
        if isinstance(type, ScopeType):
            return select(*type.scope_attribute(self._inside(member), attribute, path))
        return select(member.attributes.get(attribute), path)

    def attributes(self, name: str) -> Value:
        return self._member(name).attributes

    def _reference_of(self, member: Instance) -> Value:
        reference = self._session.inventory.type_of(member).reference(member)
        return Secret(reference) if has_secret_id(member) else reference

    def _inside(self, member: Instance) -> "StoredContents":
        return StoredContents(self._session, member)

    def _member(self, name: str) -> Instance:
        if member := self._session.inventory.current(f"{self._holder.path}/{name}"):
            return member
        raise NotFound(f"{name} has not been made yet")
