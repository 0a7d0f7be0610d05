"""Applies a project file's `moved` to a session before it is planned.

Nothing is stored until the run begins. A move applies only if the state has the old path and lacks
the new one, and the template has the new one. Applied moves are recorded, so that a template from
before the rename, such as a rollback's, moves the resource back and does not delete it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from stoker.engine.decide import DiffOptions
from stoker.engine.identity import ancestors
from stoker.engine.plan.dry_run import DryRun
from stoker.engine.plan.planner import PlanRequest
from stoker.engine.session import Session
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import TemplateError
from stoker.model.masking import masking_errors
from stoker.operations.stack_contents import StackContents
from stoker.template.issues import suggest


@dataclass(slots=True)
class _Rule:
    """`*` stands for one whole part of a path, such as any member of a group."""

    old: str
    new: str
    undoes: bool = False

    def rename(self, path: str) -> str | None:
        """The new path of a resource that is at or under the old path."""
        parts, old = path.split("/"), self.old.split("/")
        pairs = list(zip(old, parts, strict=False))
        if len(parts) < len(old) or any(wanted not in ("*", part) for wanted, part in pairs):
            return None
        matched = (part for wanted, part in pairs if wanted == "*")
        new = [next(matched) if part == "*" else part for part in self.new.split("/")]
        return "/".join([*new, *parts[len(old) :]])


async def apply_moves(
    session: Session, request: PlanRequest
) -> tuple[list[tuple[str, str]], list[Diagnostic]]:
    """Return the moves and any warnings. Raises `TemplateError` if a move cannot be applied."""
    mover = _Mover(session, request)
    # The members of a group are known only once the group itself has been moved.
    while mover.has_candidates() and await mover.read_template() and mover.move_all_possible():
        pass
    diagnostics = list(mover.diagnostics())
    if any(diagnostic.severity == "error" for diagnostic in diagnostics):
        raise TemplateError(diagnostics)
    return mover.moves, diagnostics


class _Mover:
    def __init__(self, session: Session, request: PlanRequest) -> None:
        self.moves: list[tuple[str, str]] = []
        self._session = session
        self._request = request
        self._dry_run: DryRun | None = None
        declared = request.source.project.moved if request.source.project else {}
        rules = [_Rule(old, new) for old, new in declared.items()]
        self._rules = sorted(rules, key=lambda rule: rule.old.count("/")) + [
            _Rule(new, old, undoes=True)
            for old, new in reversed(session.detail.moved.items())
            if all(rule.rename(old) != new for rule in rules)
        ]

    def has_candidates(self) -> bool:
        return any(True for rule in self._rules for _ in self._matches(rule))

    async def read_template(self) -> bool:
        """False if the template has errors, which the plan then reports."""
        self._dry_run = None
        try:
            with masking_errors(self._session.secrets):
                dry_run = DryRun(self._session, self._request.source, {}, DiffOptions())
                await dry_run.run()
        except TemplateError:
            return False
        self._dry_run = dry_run
        return True

    def move_all_possible(self) -> bool:
        count = len(self.moves)
        for rule in self._rules:
            for old, new in list(self._matches(rule)):
                if self._applies(rule, old, new):
                    self._move(rule, old, new)
        return len(self.moves) > count

    def diagnostics(self) -> Iterator[Diagnostic]:
        """Explain each resource that is left at its old path, and would therefore be deleted."""
        rules = self._rules if self._dry_run else []
        left = [(rule, old, new) for rule in rules for old, new in self._matches(rule)]
        for rule, old, new in left:
            scope = new.rpartition("/")[0]
            is_removed_member = "*" in rule.new and scope and not self._in_template(scope)
            if self._in_template(old) or is_removed_member:
                continue
            if self._session.inventory.at(new) and (not rule.undoes or self._in_template(new)):
                message = f"it is not moved to {new}, because the stack already has {new}"
                advice = f"to keep its object, first take {new} out with `stoker state forget`"
                strict = self._request.strict and not rule.undoes
                yield Diagnostic("error" if strict else "warning", message, None, advice, old)
            elif not rule.undoes:
                assert self._dry_run
                message = f"stoker.yaml moves it to {new}, but the template has no {new}"
                otherwise = "correct the path under `moved`, or remove the entry"
                hint = suggest(new, self._dry_run.nodes, otherwise)
                yield Diagnostic("error", message, suggestion=hint, resource=old)

    def _matches(self, rule: _Rule) -> Iterator[tuple[str, str]]:
        inventory = self._session.inventory
        paths = {each.path for each in inventory} if "*" in rule.old else {rule.old}
        for path in sorted(paths):
            is_whole = path.count("/") == rule.old.count("/")
            if is_whole and inventory.at(path) and (new := rule.rename(path)):
                yield path, new

    def _applies(self, rule: _Rule, old: str, new: str) -> bool:
        if self._session.inventory.at(new) or {(old, new), (new, old)} & set(self.moves):
            return False
        if self._in_template(old):
            # The old name may now belong to another resource.
            is_applied = self._session.detail.moved.get(old) == new
            has_arrived = any(old == path for _, path in self.moves)
            stays = rule.undoes and not (self._request.rolling_back or self._is_reclaimed(old))
            if is_applied or has_arrived or stays:
                return False
        later = [other for other in self._rules if other.undoes == rule.undoes]
        return self._reaches_template(new, later)

    def _is_reclaimed(self, path: str) -> bool:
        """Whether the resource that had this path before would be deleted unless it moves back."""
        moved, seen = self._session.detail.moved, {path}
        while (path := moved.get(path, "")) and path not in seen:
            if not self._in_template(path):
                return bool(self._session.inventory.at(path))
            seen.add(path)
        return False

    def _reaches_template(self, path: str, rules: list[_Rule]) -> bool:
        """A resource may have been renamed several times since this stack was last run."""
        return self._in_template(path) or any(
            self._reaches_template(new, [other for other in rules if other is not rule])
            for rule in rules
            if (new := rule.rename(path))
        )

    def _in_template(self, path: str) -> bool:
        """A scope whose contents are not known yet is taken to have the path."""
        assert self._dry_run
        nodes = self._dry_run.nodes
        above = (nodes[scope] for scope in ancestors(path) if scope in nodes)
        return path in nodes or any(node.is_scope and node.inner is None for node in above)

    def _move(self, rule: _Rule, old: str, new: str) -> None:
        session, inventory = self._session, self._session.inventory
        contents = StackContents(session.stack.name, session.detail, inventory.with_tombstones())
        changed, event = contents.move(old, new, inventory.move)
        for instance in changed:
            session.journal.save(instance)
        session.journal.record(event)
        self.moves.append((old, new))
        if rule.undoes:
            session.detail.moved.pop(new, None)
            return
        session.detail.moved[old] = new
        # Other entries may still call the moved scope by its old name.
        for other in (other for other in self._rules if not other.undoes):
            if other.old.count("/") > rule.old.count("/") and (inner := rule.rename(other.old)):
                other.old, other.new = inner, rule.rename(other.new) or other.new
