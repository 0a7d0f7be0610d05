"""The REST routes of a collection: parsing, policy, quota, bulk creation and tags."""

from typing import Any, TypeVar

from stoker.sandbox.core import Json, Reply, Request, Row
from stoker.sandbox.neutron import fields, provider_traits, quotas
from stoker.sandbox.neutron.api import error, forbidden, invalid, malformed, service
from stoker.sandbox.neutron.collection import COLLECTIONS, NeutronCollection
from stoker.sandbox.neutron.fields import REQUIRED, Check
from stoker.sandbox.neutron.listing import attributes, listing, select

C = TypeVar("C", bound=NeutronCollection)

_MAX_TAGS = 50


def serve(collection: C) -> C:
    """Register a collection's routes."""
    routes, path = _Routes(collection), f"/v2.0/{collection.path}"
    service.route("GET", path)(routes.index)
    service.route("POST", path, status=201)(routes.create)
    service.route("GET", path + "/{id}")(routes.show)
    service.route("PUT", path + "/{id}")(routes.update)
    service.route("DELETE", path + "/{id}")(routes.delete)
    if collection.tagged:
        tags, path = _Tags(collection), path + "/{id}/tags"
        service.route("GET", path)(tags.index)
        service.route("PUT", path)(tags.replace)
        service.route("POST", path)(tags.extend)
        service.route("DELETE", path)(tags.clear)
        service.route("GET", path + "/{tag}")(tags.confirm)
        service.route("PUT", path + "/{tag}")(tags.add)
        service.route("DELETE", path + "/{tag}")(tags.remove)
    return collection


def unwrap(request: Request, key: str) -> Any:
    if not isinstance(request.json, dict) or key not in request.json:
        raise malformed(f"Unable to find '{key}' in request body")
    return request.json[key]


def checked(name: str, check: Check, value: Any) -> Any:
    try:
        return check(value)
    except ValueError as reason:
        raise malformed(f"Invalid input for {name}. Reason: {reason}.") from None


def changeable(
    request: Request, collection: NeutronCollection, id: str, verb: str = "update"
) -> Row:
    """An object that the caller may change."""
    row = collection.find(request, id)
    if not _may_write(request, collection) or not collection.may_change(request, row, verb):
        raise forbidden(f"{verb}_{collection.key}")
    return row


def _may_write(request: Request, collection: NeutronCollection) -> bool:
    return request.caller.is_admin or collection.writer in request.caller.roles


class _Routes:
    def __init__(self, collection: NeutronCollection) -> None:
        self.collection = collection

    def index(self, request: Request, parent: str | None = None) -> Json:
        self._parent(request, parent)
        self.collection.before_listing(request)
        return listing(request, self.collection, parent)

    def show(self, request: Request, id: str, parent: str | None = None) -> Json:
        shown = self.collection.show(request, self._find(request, id, parent))
        return {self.collection.key: select(request, shown)}

    def create(self, request: Request, parent: str | None = None) -> Json:
        collection = self.collection
        if isinstance(request.json, dict) and collection.plural in request.json:
            items = request.json[collection.plural]
            if not items or not isinstance(items, list):
                raise malformed("Resources required")
            items = [i.get(collection.key, i) if isinstance(i, dict) else i for i in items]
            return {collection.plural: [self._create(request, item, parent) for item in items]}
        return {collection.key: self._create(request, unwrap(request, collection.key), parent)}

    def update(self, request: Request, id: str, parent: str | None = None) -> Json:
        collection = self.collection
        given = self._parse(request, unwrap(request, collection.key), creating=False)
        self._find(request, id, parent)
        old = changeable(request, collection, id)
        self._authorize(request, old, given)
        _check_revision(request, old)
        return {collection.key: collection.show(request, collection.update(request, old, given))}

    def delete(self, request: Request, id: str, parent: str | None = None) -> None:
        self._find(request, id, parent)
        row = changeable(request, self.collection, id, "delete")
        _check_revision(request, row)
        self.collection.delete(request, row)

    def _create(self, request: Request, item: Any, parent: str | None) -> Json:
        collection = self.collection
        given = self._parse(request, item, creating=True)
        if not _may_write(request, collection):
            raise forbidden(f"create_{collection.key}")
        if collection.parent and (parent_row := self._parent(request, parent)):
            given |= {collection.parent: parent, "project_id": parent_row["project_id"]}
        self._authorize(request, None, given)
        quotas.claim(
            request.world, given.get("project_id", request.caller.project_id), collection.kind
        )
        provider_traits.apply_defaults(request, collection.kind, given)
        row = collection.create(request, given)
        provider_traits.add_metadata_port(request, collection.kind, row)
        return collection.show(request, row)

    def _parent(self, request: Request, id: str | None) -> Row | None:
        if self.collection.parent is None:
            return None
        kind = self.collection.fields[self.collection.parent].refers
        return COLLECTIONS[str(kind)].find(request, id)

    def _find(self, request: Request, id: str, parent: str | None) -> Row:
        self._parent(request, parent)
        row = self.collection.find(request, id)
        if self.collection.parent and row[self.collection.parent] != parent:
            raise self.collection.not_found(id)
        return row

    def _parse(self, request: Request, item: Any, *, creating: bool) -> Json:
        declared = self.collection.fields
        if not isinstance(item, dict):
            raise malformed(f"Unable to find '{self.collection.key}' in request body")
        item = dict(item)
        given = _project(request, item, creating=creating)
        unchecked = request.world.copied(f"{self.collection.kind} attributes", ())
        given |= {name: item.pop(name) for name in unchecked if name in item}
        if unknown := sorted(item.keys() - declared.keys() - attributes(self.collection)):
            raise malformed(f"Unrecognized attribute(s) '{', '.join(unknown)}'")
        for name in item:
            field = declared.get(name)
            if creating and not (field and field.post):
                raise malformed(f"Attribute '{name}' not allowed in POST")
            if not creating and not (field and field.put):
                raise malformed(f"Cannot update read-only attribute {name}")
        for name, field in declared.items() if creating else ():
            if field.default is REQUIRED and field.post and name not in item:
                raise malformed(
                    f"Failed to parse request. Required attribute '{name}' not specified"
                )
        return given | {name: checked(name, declared[name].check, item[name]) for name in item}

    def _authorize(self, request: Request, old: Row | None, given: Json) -> None:
        collection = self.collection
        action = f"{'update' if old else 'create'}_{collection.key}"
        for name, value in () if request.caller.is_admin else given.items():
            field = collection.fields.get(name)
            if field and field.admin and (old or value != field.default):
                raise forbidden(action, name)
        collection.authorize(request, old, given)


def _project(request: Request, item: Json, *, creating: bool) -> Json:
    """Remove the project ID from a request's attributes, and return it after checking."""
    named = [item.pop(name) for name in ("project_id", "tenant_id") if name in item]
    if not named:
        return {}
    if named[0] != named[-1]:
        raise malformed("'project_id' and 'tenant_id' do not match")
    if named[0] != request.caller.project_id and not request.caller.is_admin:
        raise malformed(
            "Specifying 'project_id' other than the authenticated project in request"
            " is not allowed for the current user."
        )
    if not creating:
        raise malformed("Cannot update read-only attribute project_id")
    return {"project_id": checked("project_id", fields.text, named[0])}


def _check_revision(request: Request, row: Row) -> None:
    wanted = request.headers.get("if-match", "").strip('"').partition("revision_number=")[2]
    if wanted and wanted != str(current := row.get("revision_number")):
        message = f"Constrained to {wanted}, but current revision is {current}"
        raise error(412, "RevisionNumberConstraintFailed", message)


class _Tags:
    def __init__(self, collection: NeutronCollection) -> None:
        self.collection = collection

    def index(self, request: Request, id: str) -> Json:
        return {"tags": self.collection.find(request, id)["tags"]}

    def confirm(self, request: Request, id: str, tag: str) -> None:
        if tag not in self.index(request, id)["tags"]:
            raise error(404, "TagNotFound", f"Tag {tag} could not be found.")

    def replace(self, request: Request, id: str) -> Json:
        return self._set(request, id, unwrap(request, "tags"))

    def extend(self, request: Request, id: str) -> Json:
        added = checked("tags", fields.list_of(fields.text), unwrap(request, "tags"))
        return self._set(request, id, list({*self.index(request, id)["tags"], *added}))

    def add(self, request: Request, id: str, tag: str) -> Reply:
        self._set(request, id, list({*self.index(request, id)["tags"], tag}))
        return Reply(201, b"null", {"content-type": "application/json"})

    def remove(self, request: Request, id: str, tag: str) -> None:
        self.confirm(request, id, tag)
        self._set(request, id, [other for other in self.index(request, id)["tags"] if other != tag])

    def clear(self, request: Request, id: str) -> None:
        self._set(request, id, [])

    def _set(self, request: Request, id: str, tags: Any) -> Json:
        changeable(request, self.collection, id)
        try:
            tags = sorted(fields.list_of(fields.text)(tags))
        except ValueError as reason:
            raise invalid(str(reason)) from None
        if len(tags) > _MAX_TAGS:
            raise invalid(f"The number of tags exceed the per-resource limit of {_MAX_TAGS}")
        return {"tags": self.collection.touch(request, id, tags=tags)["tags"]}
