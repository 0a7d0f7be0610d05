"""A cloud in a box: OpenStack's REST APIs, with their refusals and pending states.

It imports nothing from the rest of Stoker, so that it can disagree with it.
"""

from stoker.sandbox.core.faults import Fault, Faults
from stoker.sandbox.core.file import SandboxFileError
from stoker.sandbox.core.http import Refusal
from stoker.sandbox.core.log import Exchange, RequestLog
from stoker.sandbox.sandbox import Sandbox

__all__ = ["Exchange", "Fault", "Faults", "Refusal", "RequestLog", "Sandbox", "SandboxFileError"]
