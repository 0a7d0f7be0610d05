"""Finds the changes that this cloud would refuse, such as for a missing service or quota."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace

from stoker.engine.context import InstanceContext
from stoker.engine.decide import Decision
from stoker.engine.plan.quota_check import Quota, check_quotas
from stoker.engine.session import Session
from stoker.engine.tree import Node
from stoker.model.diagnostics import Diagnostic, PropertyIssue
from stoker.model.errors import Forbidden, Invalid, NotFound
from stoker.model.facts import Peers
from stoker.model.instance import Instance
from stoker.model.resource import ResourceType


async def preflight(
    session: Session,
    changing: Sequence[tuple[Node, Decision]],
    deleted_first: Set[Instance],
    planned: Peers,
) -> list[Diagnostic]:
    if refusals := [refusal for node, _ in changing if (refusal := _unavailable(session, node))]:
        return refusals
    needed: Counter[Quota] = Counter()
    with_checks = [pair for pair in changing if _has_checks(pair[0].type)]
    gone = {instance.physical_id for instance in deleted_first if instance.physical_id}
    checked = await asyncio.gather(
        *(_check(session, *pair, needed, gone, planned) for pair in with_checks)
    )
    for instance in deleted_first:
        needed.subtract(await _quota_usage(InstanceContext(session, instance)))
    return [issue for issues in checked for issue in issues] + await check_quotas(session, +needed)


def _has_checks(type: ResourceType) -> bool:
    return type.service is not None or type.__class__.preflight is not ResourceType.preflight


def _unavailable(session: Session, node: Node) -> Diagnostic | None:
    name, service = node.definition.type, node.type.service
    if not session.catalogue.is_built(node.type.name):
        message = f"Stoker knows the type {name}, but cannot make one"
        hint = "`stoker types` lists those that it can; or map it to a template in an environment"
    elif service and session.cloud(node.scope.region).endpoint(service) is None:
        region = session.cloud(node.scope.region).region
        message = f"{name} needs the {service} service, which the catalog lacks in {region}"
        hint = "check the region, or leave the resource out"
    else:
        return None
    return Diagnostic("error", message, node.definition.position, hint, node.path)


async def _check(
    session: Session,
    node: Node,
    decision: Decision,
    needed: Counter[Quota],
    deleted_first: Set[str],
    planned: Peers,
) -> list[Diagnostic]:
    assert node.resolved and node.properties is not None
    if node.resolved.external_id is not None:
        return []
    kept = decision.instance
    ctx = planned_context(session, node, decision)
    ctx.deleted_first, ctx.planned_peers = deleted_first, planned
    needed.update(await _quota_usage(ctx))
    if kept and kept.physical_id:
        existing = InstanceContext(session, kept)
        ctx.before = existing.properties
        needed.subtract(await _quota_usage(existing))
    return issues_as_diagnostics(node, await node.type.preflight(ctx))


def planned_context(session: Session, node: Node, decision: Decision) -> InstanceContext:
    """A context with the properties that the resource will have after the plan is applied."""
    assert node.resolved and node.properties is not None
    wanted = replace(
        decision.instance or Instance("", node.path, node.definition.type, node.type.name),
        uid=f"planned {node.path}",
        properties=node.properties,
        metadata=node.resolved.metadata or {},
        region=node.scope.region,
    )
    return InstanceContext(session, wanted)


def issues_as_diagnostics(node: Node, issues: Iterable[PropertyIssue]) -> list[Diagnostic]:
    locate = node.definition.locate
    return [
        Diagnostic(
            issue.severity, issue.message, locate(issue.property), issue.suggestion, node.path
        )
        for issue in issues
    ]


async def _quota_usage(ctx: InstanceContext) -> Mapping[Quota, int]:
    try:
        quota_usage = await ctx.type.quota_usage(ctx)
    except (NotFound, Invalid, Forbidden):
        return {}
    return {(ctx.instance.region, *quota): amount for quota, amount in quota_usage.items()}
