"""Finds the names that a template creates and those that it only uses, in an offline dry run."""

from collections.abc import Collection, Iterator
from typing import Self

from stoker.engine.decide import DiffOptions
from stoker.engine.name_lookup import declared_name
from stoker.engine.plan.dry_run import DryRun
from stoker.model.diagnostics import Diagnostic
from stoker.model.rehearsal import Assumption
from stoker.model.shell import shell_option
from stoker.model.stack import Source, StackDetail
from stoker.model.values import leaves, reveal
from stoker.operations.offline import offline_session
from stoker.rehearsal.typos import is_typo


class TemplateScan:
    def __init__(self, source: Source, dry_run: DryRun) -> None:
        self.source = source
        self._dry_run = dry_run
        self._texts = [*source.files.values(), *map(str, leaves(reveal(source.parameters)))]
        self._names = {name for _, _, name in dry_run.names.users}
        self.secrets = dry_run.session.secrets
        self.own: dict[Assumption, str] = {}
        """The path of the resource that creates each name."""
        for path, participant in dry_run.participants.items():
            declared = declared_name(participant.type, participant.peer.properties, None)
            # A resource that looks up its own name, such as a copy, refers to another object.
            if (
                declared
                and not participant.external
                and path not in dry_run.names.users.get(declared, ())
            ):
                self.own[Assumption(*declared[1:])] = path

    @classmethod
    async def of(cls, source: Source) -> Self:
        async with offline_session() as session:
            dry_run = DryRun(session, source, {}, DiffOptions())
            await dry_run.run()
            await dry_run.read_outputs(dry_run.root)
        return cls(source, dry_run)

    def is_external(self, assumption: Assumption) -> bool:
        """Whether the user wrote the name, for an object that the stack does not create.

        A name that was read from another resource is not assumed to exist.
        """
        is_given = assumption.name in self._names or any(
            assumption.name in text for text in self._texts
        )
        return is_given and assumption not in self.own

    def prerequisites(self) -> Iterator[Assumption]:
        """Regions and external resources, which must exist although nothing looks them up."""
        for node in self._dry_run.nodes.values():
            if node.inner and node.inner.region:
                yield Assumption("region", node.inner.region)
            id = reveal(node.resolved.external_id) if node.resolved else None
            if isinstance(id, str) and node.type.service:
                noun = node.type.name.rpartition("::")[2].lower()
                yield Assumption(node.type.named_as[0] if node.type.named_as else noun, id)

    def failed_outputs(self, detail: StackDetail) -> Iterator[Diagnostic]:
        """The outputs that failed only in the run. The plan has warned about the others."""
        for name, output in detail.outputs.items():
            if "error" in output and "error" not in self._dry_run.root.outputs.get(name, ()):
                yield Diagnostic("warning", f"the output {name!r} fails: {output['error']}")

    def misspellings(self, existing: Collection[str]) -> Iterator[Diagnostic]:
        """Reports names that seem to be misspelled references to the stack's own resources."""
        dry_run = self._dry_run
        given = {str(value) for value in leaves(reveal(dict(dry_run.root.frame.parameters)))}
        for (_, kind, name), users in dry_run.names.users.items():
            assumption = Assumption(kind, name)
            if assumption in self.own or name in existing or name in self.secrets:
                continue
            user, noun = dry_run.nodes[next(iter(users))], assumption.noun
            same_name = user.scope.nodes.get(name)
            is_of_kind = same_name and (same_name.type.named_as or ("",))[0] == kind
            if is_of_kind and same_name is not user and name not in given:
                problem = f"{name!r} is a resource of this template, not the name of its {noun}"
                advice = f"write {{get_resource: {name}}}"
            elif similar := [
                own for own in self.own if own.kind == kind and is_typo(name, own.name)
            ]:
                meant = "another name" if similar[0].name in self.secrets else repr(similar[0].name)
                problem = (
                    f"the stack makes no {noun} {name!r}, but {self.own[similar[0]]} has {meant}"
                )
                advice = "correct the name"
            else:
                continue
            advice += f"; or, if your cloud has that {noun}, add {shell_option('--assume', name)}"
            yield Diagnostic("error", problem, user.definition.position, advice, user.path)
