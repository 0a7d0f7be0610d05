"""Adds to a plan its change in exposure, and a warning for each guest that cannot signal."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from stoker.engine.plan.planner import PreparedPlan
from stoker.engine.plan.signal_senders import signal_senders
from stoker.engine.session import Session
from stoker.model.errors import TemplateError
from stoker.model.masking import mask_diagnostic
from stoker.model.plan import Change

_SERVICES = ("network", "compute", "load-balancer")


async def add_exposure(session: Session, prepared: PreparedPlan) -> None:
    """A plan that changes no networking, and awaits no guest, costs no request."""
    senders = await signal_senders(prepared)
    changes = {change.resource: change for change in _networking_changes(session, prepared)}
    if not (senders or changes):
        return
    from stoker.preview.exposure import describe_changes
    from stoker.preview.forecast import forecast
    from stoker.preview.prediction import Prediction, regions_of
    from stoker.preview.signals import hosts_in_urls, signal_warnings

    plan, warnings = prepared.plan, []
    for region in regions_of(session, prepared):
        changes_networking = Prediction(session, prepared, region).changes_networking
        guests = senders if region is None else []
        if not (guests or changes_networking):
            continue
        predicted = await forecast(session, prepared, hosts_in_urls(guests), region)
        warnings += [
            mask_diagnostic(warning, session.secrets)
            for warning in signal_warnings(predicted.after, guests)
        ]
        for sentence in describe_changes(predicted, session.secrets) if changes_networking else ():
            plan.exposure.append(sentence.text)
            causes = (changes[path] for path in chain(sentence.causes, changes) if path in changes)
            if sentence.causes and (cause := next(causes, None)):
                cause.exposure.append(sentence.text)
    plan.exposure = list(dict.fromkeys(plan.exposure))
    if warnings and prepared.request.strict:
        raise TemplateError([replace(warning, severity="error") for warning in warnings])
    plan.diagnostics += warnings


def _networking_changes(session: Session, prepared: PreparedPlan) -> Iterator[Change]:
    """The changes that may concern networking. Without any, the model is not even loaded."""
    assert prepared.dry_run
    types = {one.path: session.catalogue.get(one.kind) for one in prepared.leaving}
    for change in prepared.plan.work:
        node = prepared.dry_run.nodes.get(change.resource)
        involved = (node and node.type, types.get(change.resource))
        if any(type and type.service in _SERVICES for type in involved):
            yield change
