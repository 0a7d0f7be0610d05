"""The trait `envoy`: the proxy keeps the client's connection, and answers for a failed service."""

from stoker.sandbox.core import Reply
from stoker.sandbox.core.faults import Fault

_RESET = "upstream connect error or disconnect/reset before headers. reset reason: "
_ANSWERS = {
    Fault.REFUSED: (503, _RESET + "connection failure"),
    Fault.LOST_REPLY: (503, _RESET + "connection termination"),
    Fault.LATE: (504, "upstream request timeout"),
    Fault.BARE_404: (404, ""),
    Fault.THROTTLED: (429, "local_rate_limited"),
}


def answer_for(fault: Fault) -> Reply:
    status, text = _ANSWERS[fault]
    return Reply(status, text.encode(), {"server": "envoy", "content-type": "text/plain"})
