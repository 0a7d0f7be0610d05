"""A simulated OpenStack cloud: the REST APIs, with their errors and pending states.

The sandbox imports nothing from the rest of Stoker, so it cannot share Stoker's mistakes.
"""

from stoker.sandbox.cloud_copy import CloudCopy
from stoker.sandbox.core.faults import Fault, Faults
from stoker.sandbox.core.file import SandboxFileError
from stoker.sandbox.core.http import Refusal
from stoker.sandbox.core.log import Exchange, RequestLog
from stoker.sandbox.sandbox import Sandbox

__all__ = [
    "CloudCopy",
    "Exchange",
    "Fault",
    "Faults",
    "Refusal",
    "RequestLog",
    "Sandbox",
    "SandboxFileError",
]
