"""Accepts requests to change a stack: each is checked, stored as a job, and dispatched."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from stoker.cloud import Connection
from stoker.engine.identity import new_id, root_identity
from stoker.engine.plan.planner import PlanRequest
from stoker.engine.session import Session
from stoker.model.clock import now
from stoker.model.documents import Document
from stoker.model.errors import CloudError, Refused, StackBusy, TemplateError
from stoker.model.instance import Action, Status
from stoker.model.stack import Message, Source, Stack, StackDetail
from stoker.model.stack_writer import JournalEntry
from stoker.model.usage import UsedByAnotherStack
from stoker.model.values import Value
from stoker.operations.name_collisions import check_name, refuse_if_marked
from stoker.operations.pending import DEFAULT_TIMEOUT
from stoker.operations.run import new_stack
from stoker.service import (
    abandon_data,
    admission,
    job_handlers,
    snapshots,
    stack_refs,
    stack_users,
    trusts,
)
from stoker.service.app import ServiceApp, request_id
from stoker.service.credentials import Caller, Credentials
from stoker.service.errors import ApiError, Overtaken, in_progress, over_limit, unsupported
from stoker.service.jobs import WITHDRAWN, Job, JobPayload, JobQueue, source_digest, still_due
from stoker.service.stack_refs import StackRef
from stoker.template import open_root

log = logging.getLogger(__name__)

_SUPERSEDABLE = (Action.CREATE, Action.UPDATE, Action.ROLLBACK, Action.CHECK)


@dataclass(frozen=True, slots=True, kw_only=True)
class RunOptions:
    """How a create or update is to be run. None leaves a setting as it is."""

    timeout_mins: int | None = None
    disable_rollback: bool | None = None
    tags: list[str] | None = None
    repair: bool = False

    @property
    def settings(self) -> dict[str, Value]:
        given = {"timeout_mins": self.timeout_mins, "disable_rollback": self.disable_rollback}
        return {name: value for name, value in given.items() if value is not None}


def create(
    app: ServiceApp,
    caller: Caller,
    name: str,
    source: Source,
    options: RunOptions,
    adopted: dict[str, Value] | None = None,
) -> StackRef:
    if adopted is not None:
        abandon_data.check_shape(adopted)
    admission.refuse_if_taken(app, caller, name)
    admission.check_stack_limit(app, caller)
    admission.check_operation_limit(app, caller.project_id)
    action = Action.CREATE if adopted is None else Action.ADOPT

    async def accept(cloud: Connection) -> Stack:
        session = new_session(app, cloud, name)
        stack, detail = session.stack, session.detail
        if adopted is None:
            prepared = await job_handlers.plan(session, PlanRequest(source))
            await check_name(app.store, session, prepared)
            frame = prepared.frame
        else:
            await refuse_if_marked(session)
            frame = open_root(source, app.catalogue, root_identity(stack), lambda warning: None)
        stack.owner, stack.description = caller.user_name, frame.description
        stack.action, stack.status, stack.tags = action, Status.IN_PROGRESS, options.tags or []
        stack.reason = stack_refs.stack_reason(action, Status.IN_PROGRESS)
        detail.source, detail.parameters, detail.extras = source, frame.parameters, options.settings
        detail.extras["first_outputs"] = dict(frame.outputs)
        detail.resource_types = {
            name: definition.type for name, definition in frame.definitions.items()
        }
        job_fields = {
            "roll_back": options.disable_rollback is False,
            "abandon": adopted is not None,
            "author": caller.author,
        }
        entry, payload = JournalEntry(stack, True, detail), JobPayload(source, adopted=adopted)
        async with trusts.obtain_credentials(app, cloud, caller, stack) as (credentials, jobs):
            job = new_job(app, stack, detail, action, credentials, **job_fields)
            _store_new(app, caller, entry, lambda: jobs.add(job, payload))
        return stack

    stack = app.with_cloud(caller, accept)
    app.dispatcher.dispatch(stack.id)
    return StackRef(stack)


def begin_partial_update(app: ServiceApp, caller: Caller, ref: StackRef) -> set[str]:
    """Call this before reading the stack's source, and give the result to `update`."""
    seen = app.jobs.latest_changes(ref.stack.id)
    jobs = still_due(app.jobs.unfinished(ref.stack.id))
    # An admin acts with the stack's trust, which must not run another user's queued template.
    if isinstance(who := acting_as(app, caller, ref.stack), Credentials) and any(
        job.brings_template and job.credentials.trust != who.trust for job in jobs
    ):
        raise in_progress(ref.stack.name, Action.UPDATE)
    return seen


def update(
    app: ServiceApp,
    caller: Caller,
    ref: StackRef,
    source: Source,
    options: RunOptions,
    seen: set[str] | None = None,
) -> None:
    """Supersedes any create, update, rollback or check that the service is running.

    For a source that builds on the stack's, `seen` comes from `begin_partial_update`.
    """
    if seen is not None:
        ref = admission.current(app, ref)
    stack = admission.updatable(replace(ref, holder=None))
    if ref.holder:
        # The root stack's own settings stay, and so does its operation.
        options = RunOptions(repair=options.repair)
    if stack.status is Status.IN_PROGRESS and (ref.holder or stack.action not in _SUPERSEDABLE):
        raise in_progress(stack.name, stack.action)
    admission.wait_for_other_runner(app, stack)
    detail, earlier = app.store.detail(stack.id), _latest_payload(app, stack)
    tags = earlier.tags if options.tags is None else options.tags
    payload = JobPayload(source, tags, earlier.settings | options.settings)
    detail.extras |= payload.settings
    _check_update(app, caller, stack, source)
    roll_back = detail.extras.get("disable_rollback") is False
    _accept(
        app,
        caller,
        stack,
        detail,
        Action.UPDATE,
        payload,
        seen=seen,
        roll_back=roll_back,
        repair=options.repair,
        nested_path=ref.path or None,
    )


def abandon(app: ServiceApp, caller: Caller, ref: StackRef) -> dict[str, Value]:
    """Refused while the stack is in progress, so that the export is complete."""
    seen, ref = admission.read_again(app, ref)
    if admission.root(ref, "Abandoning").status is Status.IN_PROGRESS:
        raise in_progress(ref.name, ref.stack.action)
    exported = abandon_data.export(app, ref)
    detail = admission.unprotected(app, ref.stack)
    admission.wait_for_other_runner(app, ref.stack)
    _accept(app, caller, ref.stack, detail, Action.DELETE, seen=seen, abandon=True)
    return exported


def delete(app: ServiceApp, caller: Caller, ref: StackRef) -> None:
    stack = admission.root(ref, "Deleting")
    detail = admission.unprotected(app, stack)
    _check_deletion(app, caller, stack)
    admission.wait_for_other_runner(app, stack)
    _accept(app, caller, stack, detail, Action.DELETE)


def act(app: ServiceApp, caller: Caller, ref: StackRef, action: Action) -> None:
    """Suspend, resume or check."""
    seen, ref = admission.read_again(app, ref)
    stack = admission.idle_root(app, ref, f"{action.capitalize()} of")
    if action is Action.CHECK and stack.action is Action.SUSPEND:
        raise unsupported("Checking a stack when it is suspended")
    if (stack.action, stack.status, action) != (Action.SUSPEND, Status.COMPLETE, Action.SUSPEND):
        _accept(app, caller, stack, app.store.detail(stack.id), action, seen=seen)


def cancel(app: ServiceApp, ref: StackRef, *, roll_back: bool) -> None:
    stack = admission.root(ref, "Cancelling")
    allowed = (Action.UPDATE,) if roll_back else (Action.UPDATE, Action.CREATE)
    if stack.status is not Status.IN_PROGRESS or stack.action not in allowed:
        raise unsupported(f"Cancelling update when stack is {stack.state}")
    if jobs := app.jobs.unfinished(stack.id):
        for job in still_due(jobs):
            app.jobs.amend(job, cancelled=True, roll_back=roll_back and job.can_roll_back)
    else:
        app.store.send(stack.id, Message("cancel", {"rollback": roll_back}))


def snapshot(app: ServiceApp, caller: Caller, ref: StackRef, name: str | None) -> Document:
    seen, ref = admission.read_again(app, ref)
    stack = admission.idle_root(app, ref, "Snapshotting")
    detail, limit = app.store.detail(stack.id), app.settings.max_snapshots
    if detail.source is None or stack.action is Action.SUSPEND:
        raise unsupported(f"Snapshotting a stack when it is {stack.state}")
    if len(snapshots.list_all(app, ref)) >= limit:
        raise over_limit("snapshots per stack", limit, "snapshots")
    document = snapshots.begin(app, ref, name, detail.source)
    try:
        _accept(app, caller, stack, detail, Action.SNAPSHOT, seen=seen, snapshot_id=document.id)
    except (CloudError, ApiError):
        app.store.documents(stack.project_id).delete(document.kind, document.id)
        raise
    return document


def restore(app: ServiceApp, caller: Caller, ref: StackRef, snapshot: Document) -> None:
    seen, ref = admission.read_again(app, ref)
    stack = admission.updatable(StackRef(admission.idle_root(app, ref, "Restoring")))
    payload = JobPayload(snapshots.restoring_source(snapshot))
    _accept(app, caller, stack, app.store.detail(stack.id), Action.RESTORE, payload, seen=seen)


def latest_source(app: ServiceApp, ref: StackRef) -> Source | None:
    """The stack's latest source, even if its update is still queued."""
    return _latest_payload(app, ref.stack).source or app.store.detail(ref.stack.id).source


def source_to_build_on(app: ServiceApp, ref: StackRef) -> Source | None:
    """The source that a PATCH, or an update of a nested stack, starts from."""
    stack = ref.stack
    # Until a rollback has begun, it is not known which template the stack will have.
    if app.jobs.awaits_rollback(stack.id):
        raise in_progress(stack.name, Action.ROLLBACK)
    if queued := _latest_payload(app, stack).source:
        return queued
    detail = app.store.detail(stack.id)
    is_unapplied = detail.last_good not in (None, detail.source)
    if is_unapplied and detail.extras.get(WITHDRAWN) == source_digest(detail.source):
        raise unsupported(
            "Building on a cancelled update that could not be rolled back",
            f"Update stack {stack.name} with its whole template and parameters (PUT).",
        )
    return detail.source


def new_session(app: ServiceApp, cloud: Connection, name: str) -> Session:
    try:
        stack = new_stack(cloud, name)
    except Refused as error:
        raise ApiError(
            "StackValidationFailed", f"Invalid stack name: {error} {error.hint}"
        ) from None
    stack.cloud, stack.project_name = cloud.name, cloud.project_name
    return app.workspace(cloud).session(stack, cloud)


def acting_as(app: ServiceApp, caller: Caller, stack: Stack) -> Caller | Credentials:
    """An admin's token may be for another project. The stack's own trust is then used."""
    if caller.project_id == stack.project_id:
        return caller
    if trust := trusts.stored_trust(app.store.detail(stack.id)):
        return Credentials(trust)
    message = f"Stack {stack.name} has no trust, so only a member of its project can change it."
    raise ApiError("Forbidden", message)


def new_job(
    app: ServiceApp,
    stack: Stack,
    detail: StackDetail,
    action: Action,
    credentials: Credentials,
    **job_fields: Any,
) -> Job:
    last = app.jobs.last_operation(stack.id)
    return Job(
        id=new_id(),
        stack_id=stack.id,
        stack_name=stack.name,
        project_id=stack.project_id,
        action=action,
        accepted_at=now(),
        timeout=60 * detail.extras.get("timeout_mins", 0) or DEFAULT_TIMEOUT,
        credentials=credentials,
        request_id=request_id.get(),
        follows=last.id if last else None,
        **job_fields,
    )


def _check_update(app: ServiceApp, caller: Caller, stack: Stack, source: Source) -> None:
    """Raise for an invalid template. The job plans again before it changes anything.

    As in Heat, a valid template that this stack refuses fails later, in the update. So the reply
    need not wait for the checks of deletions, which can only refuse.
    """
    request = PlanRequest(source, checks_deletions=False)

    async def check(cloud: Connection) -> None:
        async with asyncio.timeout(app.settings.update_check_seconds):
            await job_handlers.plan(app.workspace(cloud).session(stack, cloud), request)

    try:
        app.with_cloud(acting_as(app, caller, stack), check)
    except TimeoutError:
        log.warning("checking an update of stack %s took too long: it is accepted", stack.id)
    except TemplateError as error:
        errors = (diagnostic for diagnostic in error.diagnostics if diagnostic.severity == "error")
        if not all(diagnostic.refusal for diagnostic in errors):
            raise


def _check_deletion(app: ServiceApp, caller: Caller, stack: Stack) -> None:
    """Checked early, because a stack whose delete has failed accepts no more updates."""

    async def check(cloud: Connection) -> None:
        await stack_users.check_deletion(app, app.workspace(cloud).session(stack, cloud))

    try:
        app.with_cloud(acting_as(app, caller, stack), check)
    except UsedByAnotherStack as error:
        raise ApiError("StackInUse", f"{error.message} {error.hint}") from None


def _accept(
    app: ServiceApp,
    caller: Caller,
    stack: Stack,
    detail: StackDetail,
    action: Action,
    payload: JobPayload | None = None,
    *,
    seen: set[str] | None = None,
    **job_fields: Any,
) -> None:
    """With `seen`, it raises `Overtaken` if the stack has a later change than those."""
    job_fields["author"] = caller.author

    def add(credentials: Credentials, jobs: JobQueue) -> None:
        if seen is not None and (
            jobs.awaits_rollback(stack.id) or not jobs.latest_changes(stack.id) <= seen
        ):
            raise Overtaken(stack.name)
        jobs.add(new_job(app, stack, detail, action, credentials, **job_fields), payload)

    async def add_as_caller(cloud: Connection) -> None:
        async with trusts.obtain_credentials(app, cloud, caller, stack) as (credentials, jobs):
            add(credentials, jobs)

    if isinstance(acting_as(app, caller, stack), Credentials):
        with trusts.locked_queue(app, stack) as jobs:
            if not (trust := trusts.stored_trust(app.store.detail(stack.id))):
                raise Overtaken(stack.name)
            add(Credentials(trust), jobs)
    else:
        app.with_cloud(caller, add_as_caller)
    app.dispatcher.dispatch(stack.id)


def _store_new(
    app: ServiceApp, caller: Caller, entry: JournalEntry, add_job: Callable[[], None]
) -> None:
    stack = entry.stack
    deadline = time.monotonic() + admission.LOCK_WAIT_SECONDS
    while True:
        try:
            with app.store.lock(stack.project_id, stack.region, stack.name) as writer:
                admission.refuse_if_taken(app, caller, stack.name)
                # The job is stored first: a job with no stack is dropped, but the reverse hangs.
                add_job()
                return writer.commit(entry)
        except StackBusy:
            # The runner of a deleted stack with this name may be about to release its lock.
            admission.refuse_if_taken(app, caller, stack.name)
            if time.monotonic() > deadline:
                raise in_progress(stack.name, Action.CREATE) from None
            time.sleep(0.02)


def _latest_payload(app: ServiceApp, stack: Stack) -> JobPayload:
    """The payload of a queued or running update, or else an empty payload."""
    due = still_due(app.jobs.unfinished(stack.id))
    updates = [job for job in due if job.action is Action.UPDATE and not job.is_withdrawn]
    return app.jobs.payload(updates[0]) if updates else JobPayload()
