"""What a template makes and what it only names, from one walk that looks nothing up."""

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
from stoker.operations.offline import blank_session
from stoker.rehearsal.typos import is_slip


class Survey:
    def __init__(self, source: Source, dry_run: DryRun) -> None:
        self._dry_run = dry_run
        self._texts = [*source.files.values(), *map(str, leaves(reveal(source.parameters)))]
        self._names = {name for _, _, name in dry_run.names.users}
        self.secrets = dry_run.session.secrets
        self.own: dict[Assumption, str] = {}
        """The path of the resource that bears each name."""
        for path, party in dry_run.participants.items():
            borne = declared_name(party.type, party.peer.properties, None)
            # One that looks up its own name, as a copy may, means another object.
            if borne and not party.external and path not in dry_run.names.users.get(borne, ()):
                self.own[Assumption(*borne[1:])] = path

    @classmethod
    async def of(cls, source: Source) -> Self:
        async with blank_session() as session:
            dry_run = DryRun(session, source, {}, DiffOptions())
            await dry_run.run()
            await dry_run.read_outputs(dry_run.root)
        return cls(source, dry_run)

    def is_foreign(self, wanted: Assumption) -> bool:
        """Whether the author gave the name, for something that the stack does not make.

        One that was read from another resource has to exist by itself.
        """
        is_given = wanted.name in self._names or any(wanted.name in text for text in self._texts)
        return is_given and wanted not in self.own

    def premises(self) -> Iterator[Assumption]:
        """What must be there although nothing looks it up: regions, and external resources."""
        for node in self._dry_run.nodes.values():
            if node.inner and node.inner.region:
                yield Assumption("region", node.inner.region)
            id = reveal(node.resolved.external_id) if node.resolved else None
            if isinstance(id, str) and node.type.service:
                noun = node.type.name.rpartition("::")[2].lower()
                yield Assumption(node.type.named_as[0] if node.type.named_as else noun, id)

    def failed_outputs(self, detail: StackDetail) -> Iterator[Diagnostic]:
        """Those that only the run showed to fail. The plan has warned of the others."""
        for name, output in detail.outputs.items():
            if "error" in output and "error" not in self._dry_run.root.outputs.get(name, ()):
                yield Diagnostic("warning", f"the output {name!r} fails: {output['error']}")

    def misspellings(self, existing: Collection[str]) -> Iterator[Diagnostic]:
        """Names that would be assumed, although they must have been meant for the stack's own."""
        dry_run = self._dry_run
        given = {str(each) for each in leaves(reveal(dict(dry_run.root.frame.parameters)))}
        for (_, kind, name), users in dry_run.names.users.items():
            wanted = Assumption(kind, name)
            if wanted in self.own or name in existing or name in self.secrets:
                continue
            user, noun = dry_run.nodes[next(iter(users))], wanted.noun
            namesake = user.scope.nodes.get(name)
            is_of_kind = namesake and (namesake.type.named_as or ("",))[0] == kind
            if is_of_kind and namesake is not user and name not in given:
                problem = f"{name!r} is a resource of this template, not the name of its {noun}"
                advice = f"write {{get_resource: {name}}}"
            elif like := [e for e in self.own if e.kind == kind and is_slip(name, e.name)]:
                meant = "another name" if like[0].name in self.secrets else repr(like[0].name)
                problem = f"the stack makes no {noun} {name!r}, but {self.own[like[0]]} has {meant}"
                advice = "correct the name"
            else:
                continue
            advice += f"; or, if your cloud has that {noun}, add {shell_option('--assume', name)}"
            yield Diagnostic("error", problem, user.definition.position, advice, user.path)
