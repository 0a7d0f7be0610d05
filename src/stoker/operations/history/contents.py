"""Splits a revision's inputs, plan and secrets into files, and joins them again."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from stoker.model.masking import storable_plan
from stoker.model.plan import Plan
from stoker.model.revision import Revision, RevisionFile
from stoker.model.stack import Source
from stoker.model.values import Value
from stoker.store import codec

if TYPE_CHECKING:
    from stoker.store import Store


@dataclass(frozen=True, slots=True)
class Contents:
    source: Source | None = None
    parameters: dict[str, Value] = field(default_factory=dict)
    """As resolved, with secret marks. Empty if the operation failed before it had a plan."""
    plan: Plan | None = None
    secrets: Collection[str] = field(default=(), repr=False)
    """The stack's secrets at the time, which a comparison must mask in the source's files."""


@dataclass(frozen=True, slots=True)
class _Inputs:
    source: Source
    """Each of its files is a digest."""
    parameters: dict[str, Value]


def split(revision: Revision, contents: Contents) -> tuple[Revision, list[RevisionFile]]:
    """The revision with the digests of its contents, and the files that have those digests."""
    files: list[RevisionFile] = []

    def add(text: str) -> str:
        digest = hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
        files.append(RevisionFile(digest, text))
        return digest

    if source := contents.source:
        digests = {name: add(text) for name, text in source.files.items()}
        inputs = _Inputs(replace(source, files=digests, commit=None), contents.parameters)
        revision = replace(revision, commit=source.commit, inputs_digest=add(codec.encode(inputs)))
    if contents.plan:
        revision = replace(revision, plan_digest=add(codec.encode(storable_plan(contents.plan))))
    if contents.secrets:
        revision = replace(revision, secrets_digest=add(json.dumps(sorted(contents.secrets))))
    return revision, files


def read_inputs(store: "Store", stack_id: str, revision: Revision) -> Contents:
    """The contents without the plan."""
    if not revision.inputs_digest:
        return Contents()
    inputs = codec.decode(_Inputs, _text(store, stack_id, revision.inputs_digest))
    texts = store.revisions.texts(stack_id, set(inputs.source.files.values()))
    files = {name: texts[digest] for name, digest in inputs.source.files.items()}
    digest = revision.secrets_digest
    return Contents(
        replace(inputs.source, files=files, commit=revision.commit),
        inputs.parameters,
        secrets=json.loads(_text(store, stack_id, digest)) if digest else (),
    )


def read_plan(store: "Store", stack_id: str, revision: Revision) -> Plan | None:
    digest = revision.plan_digest
    return codec.decode(Plan, _text(store, stack_id, digest)) if digest else None


def _text(store: "Store", stack_id: str, digest: str) -> str:
    return store.revisions.texts(stack_id, [digest])[digest]
