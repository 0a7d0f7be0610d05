"""The differences from Heat that docs/heat-api.md lists, each as narrowly as it occurs."""

import re
from dataclasses import dataclass

from tests.api.differential.replies import ABSENT


@dataclass(frozen=True)
class Allowed:
    """`row` is the first cell of a row in the docs. The other fields are regular expressions."""

    row: str
    field: str
    heat: str
    stoker: str
    step: str = ".*"
    request: str = ".*"

    def matches(self, difference):
        return all(
            re.fullmatch(getattr(self, name), str(getattr(difference, name)), re.DOTALL)
            for name in ("field", "heat", "stoker", "step", "request")
        )


def in_row(row, *entries, **where):
    return [Allowed(row, *entry, **where) for entry in entries]


NESTED_STACK = r"GET /stacks/<.*"
HOLDER = r"(nodes|master|[01])"
RESOURCE, EVENTS, STACK = "/body/resources/[^/]+", "/body/events", "/body/stack"
REASON = "resource_status_reason"
ID, TIME = "<id of .*>", "<time>Z"
BOOT_FAILED = r"resources\.boot: Test Resource failed boot"
UPDATES = r"\d+ (fail|repair|heal|grow|remove a node|roll back|change nothing|change a value)"

ALLOWED = [
    *in_row("`stack_user_project_id`", ("/body/.*/stack_user_project_id", "<project>", "None")),
    *in_row(
        "The wording of replies",
        ("/body", ".*'202 Accepted'.*", "None"),
        ("/body", ".*'302 Found'.*", "/v1/<project>/stacks/reads/<root>"),
        ("/body/explanation", "The(re)? .*", "Bad request .*|Nothing matches .*|Request conflict"),
        ("/body/error/message", r"The Parameter \(unknown\) .*", r".* \(choose from .*\)"),
    ),
    *in_row(
        "A parameter and a resource with one name",
        ("/status", "400", "200"),
        ("/body/error", ".*Duplicate names.*", ABSENT),
        ("/body/(code|title|explanation)", ".+", ABSENT),
        ("/body/stack", ABSENT, ".+"),
        request="POST /stacks/preview",
    ),
    *in_row(
        "A stack's `environment`",
        (r"/body/resource_registry/node\.yaml", r"node\.yaml", ABSENT),
    ),
    *in_row(
        "A group's stack",
        ("/body/outputs", ".*'refs_map'.*", ABSENT),
        (r"/body/resources/<member\d>/properties/\w+", ABSENT, "0|False|"),
        request=f"{NESTED_STACK}/template",
    ),
    *in_row(
        "A group's `attributes`",
        ("/body/resource/attributes/(refs|refs_map|current_size)", "None", f"1|.*{ID}.*"),
    ),
    *in_row(
        "A nested stack or group that an update does not change",
        (f"{EVENTS}/(nodes|master)", r"\{'states': \[('UPDATE_\w+',? ?)+\].*", ABSENT),
        (rf"{RESOURCE}\.{HOLDER}/resource_status", "UPDATE_COMPLETE", "(CREATE|CHECK)_COMPLETE"),
        step=UPDATES,
    ),
    *in_row(
        "A nested stack or group that an update does not change",
        (f"{STACK}/stack_status", "UPDATE_COMPLETE", "(CREATE|CHECK)_COMPLETE"),
        (f"{STACK}/stack_status_reason", "Stack UPDATE comp.*", "Stack (CREATE|CHECK) comp.*"),
        (f"{STACK}/updated_time", TIME, "None"),
        step=UPDATES,
        request=NESTED_STACK,
    ),
    *in_row(
        "An update after a failure",
        (f"{EVENTS}/master/states", ".*UPDATE_COMPLETE.*", ".*CREATE_COMPLETE.*"),
        (f"{EVENTS}/master/UPDATE_(IN_PROGRESS|COMPLETE)", ".+", ABSENT),
        (f"{EVENTS}/master/CREATE_(IN_PROGRESS|COMPLETE)", ABSENT, ".+"),
        step="2 repair",
    ),
    *in_row(
        "An update after a failure",
        (r"/body/resources/<cluster\.master>\.boot/physical_resource_id", ".* [23]>", ".* 1>"),
        (r"/body/resources/<cluster\.master>\.boot/resource_status", "CREATE_C.*", "UPDATE_C.*"),
    ),
    *in_row(
        "The reason for a failure",
        (
            f"{STACK}/stack_status_reason|{EVENTS}/(cluster|failure)/.*/{REASON}",
            rf"Resource \w+ failed: ValueError: (resources\.master\.)?{BOOT_FAILED}",
            rf"Resource \w+ failed: ResourceInError: (resources\.master\.)?{BOOT_FAILED}",
        ),
        (
            rf"({RESOURCE}\.master|{EVENTS}/master/\w+)/{REASON}",
            rf"ValueError: resources\.master\.{BOOT_FAILED}",
            rf"Resource \w+ failed: ResourceInError: {BOOT_FAILED}",
        ),
        (f"{RESOURCE}/{REASON}", f"ValueError: {BOOT_FAILED}", "Test Resource failed boot"),
    ),
    *in_row(
        "A check",
        (".*_status_reason", "Stack CHECK .* not fully supported .*", "Stack CHECK completed.*"),
        (f".*/{REASON}", "CHECK not supported for OS::Heat::Value", "state changed"),
        (f"{EVENTS}/name/states", r"\['CHECK_COMPLETE'\]", r"\['CHECK_IN_PROGRESS', .*"),
        (f"{EVENTS}/name/CHECK_IN_PROGRESS", ABSENT, ".+"),
    ),
    *in_row(
        "An event's `physical_resource_id`",
        (f"{EVENTS}/(name|grow|shrink)/CREATE_IN_PROGRESS/physical_resource_id", ".+", "None"),
    ),
    *in_row(
        "A signal to a scaling policy",
        (f"{EVENTS}/(group|scaling)", ABSENT, ".*'UPDATE_IN_PROGRESS', 'UPDATE_COMPLETE'.*"),
        (f"{EVENTS}/.*/SIGNAL_COMPLETE/{REASON}", "No signal details .*", ".* size is now [12]"),
        ("/body/metadata/cooldown_end/<time>", "change_in_capacity : -?1", "ExactCapacity : [12]"),
        (rf"{STACK}/stack_status|{RESOURCE}\.group/resource_status", "CREATE_C.*", "UPDATE_C.*"),
        (f"{STACK}/stack_status_reason", "Stack CREATE comp.*", "Stack UPDATE comp.*"),
        (f"{STACK}/updated_time", "None", TIME),
        step=r"\d+ signal \w+",
    ),
]
