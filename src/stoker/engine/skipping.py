"""Finds the scopes that need no evaluation, because nothing that they depend on has changed.

A run stores a digest of each scope's inputs and contents (`apply/digests.py`). A later plan
or run skips the scope while both digests match, and the cloud agrees with the state.
"""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import asdict, fields
from functools import cache, cached_property
from operator import attrgetter
from pathlib import Path

from stoker.engine.decide import DiffOptions
from stoker.engine.identity import ancestors
from stoker.engine.session import Session
from stoker.engine.tree import Scope
from stoker.model.instance import Instance, ScopeDigest
from stoker.model.scrub import secret_texts
from stoker.model.stack import Source
from stoker.model.values import Value, dumps
from stoker.template import Frame

_PACKAGE = Path(__file__).parents[1]
_EVALUATING_CODE = ("engine", "model", "resources", "template")
_NEVER_EVALUATED = {"intents", "digest", "reason", "mark", "position", "created_at", "updated_at"}

_fields_of = attrgetter(*(f.name for f in fields(Instance) if f.name not in _NEVER_EVALUATED))
_definition_of = attrgetter("type", "properties", "metadata", "after")


class ScopeHasher:
    """Computes the digests for one source."""

    def __init__(self, session: Session, source: Source) -> None:
        self._session = session
        self._source = source
        self._shared = ""
        self._files: dict[tuple[str, ...], str] = {}

    def digest(
        self, scope: Scope, stored: Instance, files: list[str], inner_size: int
    ) -> ScopeDigest:
        parameters = sorted(scope.frame.used.parameters)
        inputs = self.inputs(scope, parameters, files)
        contents = self.contents(stored, _recorded)
        return ScopeDigest(parameters, files, inputs, contents, inner_size)

    def inputs(self, scope: Scope, parameters: Sequence[str], files: Sequence[str]) -> str:
        """Only the parameters that were read count, so members that ignore a value are skipped."""
        frame = scope.frame
        self._shared = self._shared or self._shared_inputs(frame)
        if (keys := tuple(files)) not in self._files:
            source_files = frame.settings.context.source_files
            self._files[keys] = _hash([source_files.text(key) for key in keys])
        values = [frame.parameters.get(name) for name in parameters]
        if group := scope.group:
            members = [[name, *_definition_of(member)] for name, member in group.members.items()]
            values = [members, group.data]
        place = [scope.path, scope.lineage, scope.region, scope.identity.arn]
        return _hash([self._shared, self._files[keys], place, frame.settings.facade, values])

    def contents(self, stored: Instance, of_inner: Callable[[Instance], str | None]) -> str:
        """`of_inner` gives the digest of the contents of a scope inside this one."""
        inside = sorted(self._session.inventory.living_in(stored.path), key=attrgetter("uid"))
        inner = [of_inner(instance) for instance in inside if instance.is_scope]
        return _hash([stored.outputs, stored.resource_types, inner, list(map(_fields_of, inside))])

    def _shared_inputs(self, frame: Frame) -> str:
        """The inputs that can affect every scope. A root parameter must be passed to a scope."""
        session, source = self._session, self._source
        while frame.settings.parent:
            frame = frame.settings.parent
        source_files = frame.settings.context.source_files
        environments = [
            {name: part for name, part in (root or {}).items() if name != "parameters"}
            for root in (source_files.document(key).root for key in source.environments)
        ]
        return _hash(
            [
                _code_digest(),
                [source.template, sorted(source.files), source.unreadable],
                [source.environments, environments],
                # The types that templates declare decide how the environments' defaults merge.
                {name: default.value for name, default in frame.settings.defaults.items()},
                [source.overrides, source.global_types and source.global_types.registry],
                {path: asdict(update) for path, update in source.nested_updates.items()},
                [list(session.zones), list(session.forbidden_types), repr(source_files.limits)],
                sorted(secret_texts([frame.parameters])),  # These are masked in attributes.
            ]
        )


class Skippable:
    """The nested stacks and groups that one plan, and its run, may skip."""

    def __init__(self, session: Session, source: Source, options: DiffOptions) -> None:
        self._inventory = session.inventory
        self._options = options
        self._nested_updates = source.nested_updates
        self._hasher = ScopeHasher(session, source)

    def includes(self, scope: Scope, stored: Instance) -> bool:
        return (
            (digest := stored.digest) is not None
            and scope.path not in self._to_visit
            and not scope.has_secret_template
            and not (scope.group and scope.group.batches)
            and digest.inputs == self._hasher.inputs(scope, digest.parameters, digest.files)
            and digest.contents == self._contents(stored)
        )

    def _contents(self, stored: Instance) -> str:
        return self._hasher.contents(stored, self._contents)

    @cached_property
    def _to_visit(self) -> set[str]:
        """The scopes around each resource that needs a visit, whatever the digests say."""
        readings, to_replace = self._options.readings, self._options.to_replace
        paths = [
            instance.path
            for instance in self._inventory
            if instance.uid in to_replace
            or (instance.uid in readings and not readings[instance.uid].is_as_stored)
            or self._inventory.has_unconfirmed_write(instance)
        ]
        paths += self._nested_updates  # A client waits for their update.
        return {scope for path in paths for scope in ancestors(path)}


def _recorded(scope: Instance) -> str | None:
    return scope.digest.contents if scope.digest else None


def _hash(value: Value) -> str:
    return hashlib.blake2b(dumps(value).encode(), digest_size=16).hexdigest()


@cache
def _code_digest() -> str:
    """Another Stoker may evaluate the same template differently, whatever its version number."""
    digest = hashlib.blake2b()
    for folder in _EVALUATING_CODE:
        for file in sorted((_PACKAGE / folder).rglob("*.*")):
            if file.suffix in (".py", ".yaml"):
                digest.update(file.read_bytes())
    return digest.hexdigest()
