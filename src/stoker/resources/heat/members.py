"""Code that all group types share: member attributes, the size limit and batches."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import NotFound, Refused
from stoker.model.scope import Group, Member, ScopeContents, ScopeInput
from stoker.model.values import Secret, Unknown, Value, first_unknown, reveal
from stoker.template.limits import Limits


def too_many(count: Value, property: str) -> Iterator[PropertyIssue]:
    if isinstance(count, int) and count > (limit := Limits.current().resources):
        message = f"a group of {count:,} is past the limit of {limit:,} resources"
        yield PropertyIssue(message, property, "if that is intended, raise STOKER_MAX_RESOURCES")


def refuse_too_many(count: int) -> None:
    for issue in too_many(count, ""):
        raise Refused(issue.message, hint=issue.suggestion)


def unknown_size_data(cause: Value) -> dict[str, Value]:
    """Private data for a group whose members are not known yet. Empty if they are known."""
    unknown = first_unknown(cause)
    return {"awaits": unknown.source} if unknown else {}


def pending_attribute(contents: ScopeContents, name: str, path: Sequence[Value]) -> Unknown | None:
    """The Unknown that an attribute has while the group's members are not known yet."""
    source = contents.data.get("awaits")
    return Unknown(".".join(map(str, [source, name, *path]))) if source else None


def member_attribute(
    contents: ScopeContents, name: str, path: Sequence[Value], names: Sequence[str] | None = None
) -> Value:
    """`resource.NAME` or `resource.NAME.ATTRIBUTE`. Given `names`, NAME is an index into them."""
    _, member, *attribute = name.split(".", 2)
    if names is not None and member.isdigit() and int(member) < len(names):
        member = names[int(member)]
    if member not in contents.names:
        raise NotFound(f"Member '{member}' not found in the group or nested stack")
    steps = [*attribute, *path]
    return read(contents, member, steps) if steps else contents.reference(member)


def read(contents: ScopeContents, member: str, steps: Sequence[Value]) -> Value:
    """One member's attribute: the first step is its name, and the rest a path into it."""
    attribute = reveal(steps[0])
    if isinstance(attribute, Unknown):
        return Unknown(attribute.source)
    return contents.attribute(member, str(attribute), steps[1:])


def by_name(
    contents: ScopeContents, names: Iterable[str], attribute: str, path: Sequence[Value]
) -> dict[str, Value]:
    if not path:
        raise NotFound(
            f"'{attribute}' must be followed by the name of an attribute of the members",
            hint=f"As in: get_attr: [GROUP, {attribute}, ATTRIBUTE]",
        )
    return {name: read(contents, name, path) for name in names}


def metadata(value: Value) -> Value:
    """Like `entries`, but a secret map stays a Secret, which hides its keys."""
    if isinstance(value, Secret) and isinstance(inner := entries(reveal(value)), dict) and inner:
        return Secret(inner)
    return entries(value)


def entries(value: Value) -> Value:
    """A map without nulls. A secret map becomes a map of secret values."""
    if isinstance(value, Secret) and isinstance(inner := entries(value.value), dict):
        return {key: Secret(item) for key, item in inner.items()}
    if isinstance(value, dict):
        return {key: item for key, item in value.items() if item is not None}
    return reveal(value) or {}


@dataclass(frozen=True, slots=True)
class BatchPolicy:
    """How fast a group may change."""

    batch_size: int
    pause: float = 0.0
    min_in_service: int = 0

    @classmethod
    def read(cls, policy: Value) -> "BatchPolicy | None":
        """Read a `rolling_update` or `batch_create` map. An unknown value gets its default."""
        policy = reveal(policy)
        if not isinstance(policy, dict):
            return None
        known = {k: v for k, v in policy.items() if isinstance(v, int | float)}
        return cls(
            max(int(known.get("max_batch_size", 1)), 1),
            known.get("pause_time", 0.0),
            int(known.get("min_in_service", 0)),
        )

    def batches(self, names: Sequence[str]) -> list[Sequence[str]]:
        size = self.batch_size
        return [names[start : start + size] for start in range(0, len(names), size)]


def stale(given: ScopeInput, members: Mapping[str, Member]) -> list[str]:
    """The existing members that are about to change, the failed ones first."""
    names = [
        name
        for name, member in members.items()
        if name in given.members and given.members[name].definition != member.fingerprint
    ]
    return sorted(names, key=lambda name: given.members[name].healthy)


def is_lowered(given: ScopeInput, property: str) -> bool:
    """Whether a number among the properties is less than in the last run."""
    old, new = reveal((given.before or {}).get(property)), reveal(given.properties[property])
    return isinstance(old, int) and isinstance(new, int) and new < old


def mark_scaled_down(given: ScopeInput, group: Group, *, lowered: bool) -> Group:
    """Record the members deleted only because the user `lowered` the size, and the temporary
    members.

    The names are kept in the data, because a resumed run no longer sees the size change.
    """
    staying = group.members.keys() - set(group.temporary)
    leaving = given.members.keys() - staying
    surplus = leaving.intersection(given.data.get("surplus", ()))
    # If a member is added, another member is being replaced, and not only scaled away.
    if lowered and staying <= given.members.keys():
        surplus = leaving
    surplus |= set(group.temporary) - given.members.keys()
    data = {key: value for key, value in group.data.items() if key != "surplus"}
    data |= {"surplus": sorted(surplus)} if surplus else {}
    return replace(group, data=data, scaled_in=surplus)


def roll(
    given: ScopeInput,
    members: Mapping[str, Member],
    data: dict[str, Value],
    batching: BatchPolicy | None,
    spares: Iterable[tuple[str, Member]] = (),
) -> Group:
    """Change the members a batch at a time, after adding enough `spares` to stay in service."""
    # A member that was never completed serves nobody, so it does not wait for a batch.
    stale_names = stale(given, members) if batching else []
    changing = [name for name in stale_names if given.members[name].was_created]
    if batching is None or not changing:
        return Group(members, data)
    new = [name for name in members if name not in given.members]
    serving = {name for name, past in given.members.items() if past.healthy}
    at_once = min(batching.batch_size, len(serving.intersection(changing)))
    required = min(batching.min_in_service, len(members), len(serving))
    left = len(serving & members.keys()) + len(new) - at_once
    temporary = dict(pair for _, pair in zip(range(required - left), spares, strict=False))
    batches = [*batching.batches([*new, *temporary]), *batching.batches(changing)]
    return Group({**members, **temporary}, data, batches, batching.pause, list(temporary))
