"""Lists and counts the stacks that a caller may see. As in Heat, an admin sees every project."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from stoker.model.instance import Instance
from stoker.model.stack import Stack
from stoker.operations.workspace import SANDBOX
from stoker.service import stack_refs
from stoker.service.app import ServiceApp
from stoker.service.credentials import Caller
from stoker.service.jobs import Job
from stoker.service.stack_refs import StackRef

_LONGEST_ID = 255


def listing(
    app: ServiceApp,
    caller: Caller,
    *,
    deleted: bool = False,
    nested: bool = False,
    id: str | None = None,
    name: str | None = None,
    by_name: bool = False,
    descending: bool = False,
    after: StackRef | None = None,
) -> Iterator[StackRef]:
    """Reads only as far as the caller does.

    Root stacks are in order of creation, or of name. Each is followed by its nested stacks, in
    order of path. `id` and `name` select among the root stacks, in order of creation only.
    """
    project_id = _project_id(caller)
    jobs: dict[str, list[Job]] = defaultdict(list)
    due = app.jobs.unfinished(id) if id or not project_id else app.jobs.in_project(project_id)
    for job in due:
        jobs[job.stack_id].append(job)
    waiting = {stack_id: app.jobs.waiting(queued) for stack_id, queued in jobs.items()}

    def tree(stack: Stack) -> list[StackRef]:
        refs = [StackRef(stack_refs.with_queued_job(stack, waiting.get(stack.id)))]
        refs += stack_refs.nested_in(app, stack) if nested else ()
        return sorted(refs, key=_position, reverse=descending)

    if after and (deleted or not after.stack.deleted_at):
        start = _position(after)
        for ref in tree(after.stack):
            if _position(ref) < start if descending else _position(ref) > start:
                yield ref
    if by_name:
        stacks = app.store.search.by_name(
            project_id, deleted=deleted, descending=descending, after=after.stack if after else None
        )
    else:
        stacks = app.store.scan_stacks(
            id=id,
            name=name,
            project_id=project_id,
            deleted=deleted,
            newest_first=descending,
            after=after.stack.id if after else None,
        )
    for stack in filter(app.serves, stacks):
        yield from tree(stack)


def count(app: ServiceApp, caller: Caller, *, deleted: bool, without_tags: Collection[str]) -> int:
    """Counts root stacks."""
    return app.store.search.count(
        _project_id(caller),
        app.region,
        deleted=deleted,
        cloud=SANDBOX,
        in_cloud=app.in_sandbox,
        without_tags=without_tags,
    )


def deleted_nested(app: ServiceApp, caller: Caller, id: str) -> StackRef | None:
    """Only events record a deleted nested stack, so the result has just its ID and its path."""
    if len(id) > _LONGEST_ID:  # SQLite limits the length of a search pattern.
        return None
    found = app.store.search.last_path_of(_project_id(caller), id)
    if not found or not (root := stack_refs.by_id(app, caller, found[0])):
        return None
    for owner, instance in app.store.find_instances(id):
        if owner == root.stack.id and not instance.is_scope:
            return None  # The event is about an ordinary resource.
    return root.inside(Instance("", found[1], "", "", physical_id=id))


def _project_id(caller: Caller) -> str | None:
    return None if caller.is_admin else caller.project_id


def _position(ref: StackRef) -> list[tuple[int, str]]:
    """The length comes first, so that a group's member 10 follows member 9."""
    return [(len(name), name) for name in ref.path.split("/")]
