"""Copies of Stoker's own records that are safe to show."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import Blocker, StokerError, TemplateError
from stoker.model.instance import Instance
from stoker.model.plan import Plan
from stoker.model.progress import Observer
from stoker.model.scrub import is_distinctive, is_made_from, mark_echoes, scrub, secret_texts
from stoker.model.stack import Event, StackDetail
from stoker.model.sweep import Sweep, Swept
from stoker.model.values import MASK, Secret, SecretId, Value, display, has_secret

_COMMAND_WORD = re.compile("(?<![^ ])[a-z-]+(?![^ ])")


def stored_secrets(detail: StackDetail, instances: Iterable[Instance]) -> set[str]:
    """The text of every secret in a stack's records."""
    values: list[Value] = [detail.parameters]
    for instance in instances:
        values += [instance.properties, instance.metadata, instance.attributes]
        values += [Secret(instance.physical_id)] if instance.secret_external_id else []
    return secret_texts(values)


def secret_names(instances: Iterable[Instance]) -> set[str]:
    """The secrets that are names or IDs of objects, which the whole project can see."""
    return secret_texts(
        Secret(instance.physical_id) if has_secret_id(instance) else instance.properties.get("name")
        for instance in instances
    )


def has_secret_id(instance: Instance) -> bool:
    """Whether the ID contains a secret. A container's or key pair's name is also its ID."""
    id = instance.physical_id
    if not id or id == instance.label or instance.is_scope:
        return False
    if instance.secret_external_id:
        return True
    return has_secret(instance.properties) and is_made_from(id, secret_texts([instance.properties]))


def shown_id(instance: Instance) -> str | None:
    return MASK if has_secret_id(instance) else instance.physical_id


def marked_id(instance: Instance) -> str | None:
    """The real ID, which `display` masks if it is secret."""
    return SecretId(instance.physical_id) if has_secret_id(instance) else instance.physical_id


def mark_outputs(outputs: Mapping[str, Value], parameters: Value) -> dict[str, Value]:
    """Earlier versions stored outputs with no mark on an ID or a key made from a secret."""
    secrets = set(filter(is_distinctive, secret_texts([parameters])))
    return {
        name: {**output, "value": mark_echoes(output.get("value"), secrets)}
        for name, output in outputs.items()
    }


def mask_events(events: list[Event], parameters: Value) -> list[Event]:
    """Earlier versions stored events with secret IDs in clear."""
    secrets = secret_texts([parameters])
    return [
        replace(event, physical_id=MASK)
        if event.physical_id and is_made_from(event.physical_id, secrets)
        else event
        for event in events
    ]


def mask_diagnostic(diagnostic: Diagnostic, secrets: Collection[str]) -> Diagnostic:
    return replace(
        diagnostic,
        message=scrub(diagnostic.message, secrets),
        suggestion=diagnostic.suggestion and scrub(diagnostic.suggestion, secrets),
        source_line=diagnostic.source_line and scrub(diagnostic.source_line, secrets),
        code=(code := diagnostic.code) and replace(code, name=scrub(code.name, secrets)),
    )


def storable_plan(plan: Plan) -> Plan:
    """A copy that is still safe to show once it is stored, which drops the marks on secret IDs."""
    return replace(
        plan,
        changes=[replace(it, physical_id=display(it.physical_id)) for it in plan.changes],
        drift=[replace(it, physical_id=display(it.physical_id)) for it in plan.drift],
        diagnostics=[replace(diagnostic, code=None) for diagnostic in plan.diagnostics],
    )


def mask_id(id: str, secrets: Collection[str]) -> str:
    """Only the secret part is masked, so that the objects of a container can be told apart."""
    return scrub(id, secrets) if is_made_from(id, secrets) else id


def mask_blocker(blocker: Blocker, secrets: Collection[str]) -> Blocker:
    """A command that contains a secret is dropped: a shell would expand the mask to file names."""
    id, arguments = mask_id(blocker.id, secrets), _COMMAND_WORD.sub("", blocker.command)
    is_safe = id == blocker.id and not any(
        is_made_from(argument, secrets) for argument in re.split("[ ;]", arguments) if argument
    )
    name, owner = scrub(blocker.name, secrets), scrub(blocker.owner, secrets)
    return replace(blocker, id=id, name=name, owner=owner, command=blocker.command * is_safe)


def mask_swept(swept: Swept, secrets: Collection[str]) -> Swept:
    return replace(
        swept,
        id=mask_id(swept.id, secrets),
        name=scrub(swept.name, secrets),
        why=scrub(swept.why, secrets),
        reason=scrub(swept.reason, secrets),
        blockers=[mask_blocker(blocker, secrets) for blocker in swept.blockers],
    )


def mask_sweep(sweep: Sweep, secrets: Collection[str]) -> Sweep:
    objects = [mask_swept(swept, secrets) for swept in sweep.objects]
    return replace(sweep, objects=objects, notes=[scrub(note, secrets) for note in sweep.notes])


class MaskingObserver(Observer):
    """Masks a sweep's progress. A sweep labels objects by name, and knows no stack's secrets."""

    def __init__(self, inner: Observer, secrets: Collection[str]) -> None:
        self._inner = inner
        self._secrets = secrets

    def event(self, event: Event) -> None:
        id = event.physical_id and mask_id(event.physical_id, self._secrets)
        path, reason = self._scrub(event.path), self._scrub(event.reason)
        self._inner.event(replace(event, path=path, reason=reason, physical_id=id))

    def waiting(self, path: str, what: str | None) -> None:
        self._inner.waiting(self._scrub(path), what and self._scrub(what))

    def retrying(self, path: str, why: str) -> None:
        self._inner.retrying(self._scrub(path), self._scrub(why))

    def warning(self, diagnostic: Diagnostic) -> None:
        self._inner.warning(mask_diagnostic(diagnostic, self._secrets))

    def _scrub(self, text: str) -> str:
        return scrub(text, self._secrets)


@contextmanager
def masking_errors(secrets: Collection[str]) -> Iterator[None]:
    """Removes the secrets from any `StokerError` that is raised in the block."""
    try:
        yield
    except StokerError as error:
        error.message = scrub(error.message, secrets)
        error.hint = error.hint and scrub(error.hint, secrets)
        error.args = (error.message,)
        if isinstance(error, TemplateError):
            error.diagnostics = [
                mask_diagnostic(diagnostic, secrets) for diagnostic in error.diagnostics
            ]
        raise
