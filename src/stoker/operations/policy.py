"""The intended differences between the command line and the service.

The service behaves as Heat does, because programs depend on that, except where Heat loses data
that the caller did not ask to lose. The command line is stricter, since a person or a pipeline
can give consent there. The Python API has the command line's policy.
"""

from dataclasses import dataclass

from stoker.operations.consent import Consent, ExplicitConsent, ImpliedConsent


@dataclass(frozen=True, slots=True, kw_only=True)
class Policy:
    consent: Consent
    """Decides which losses of data a plan or a rollback may cause."""
    limits_run_to_plan: bool
    """The run refuses any replacement or deletion that the plan did not show."""
    reports_absent_inputs: bool
    """The plan names the last run's environments and parameters that are not given again."""
    reports_exposure: bool
    """The plan says how it changes who can reach what. Heat's API has no place for that."""
    upholds_retention: bool
    """The plan refuses to delete an object that a retained object needs."""
    refuses_suspended: bool
    """Planning refuses a suspended stack. The service checks this when it accepts a request."""
    refreshes: bool
    """A plan reads the cloud, and creates missing objects again. Otherwise only a repair does."""
    restores_defaults: bool
    """A property that is taken out returns to its default, even where Heat does otherwise."""
    protects_retained: bool
    """Protection stops a delete even if the protected object would stay in the cloud."""
    waits_for_other_stacks: bool
    """A delete waits for the stacks that use this stack, if they are being deleted too."""


COMMAND_LINE = Policy(
    consent=ExplicitConsent(),
    limits_run_to_plan=True,
    reports_absent_inputs=True,
    reports_exposure=True,
    upholds_retention=True,
    refuses_suspended=True,
    refreshes=True,
    restores_defaults=True,
    protects_retained=False,
    waits_for_other_stacks=False,
)

SERVICE = Policy(
    consent=ImpliedConsent(),
    limits_run_to_plan=False,
    reports_absent_inputs=False,
    reports_exposure=False,
    upholds_retention=False,
    refuses_suspended=False,
    refreshes=False,
    restores_defaults=False,
    protects_retained=True,
    waits_for_other_stacks=True,
)
