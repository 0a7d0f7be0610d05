"""The routes that describe the service itself."""

import socket
import uuid
from importlib.metadata import version

from stoker.api.http import UserCall
from stoker.api.native import formatting
from stoker.api.routing import PROJECT, Routes
from stoker.model.clock import now
from stoker.model.values import Value

routes = Routes()

_ID, _STARTED_AT = str(uuid.uuid4()), now()


@routes.on("GET", PROJECT + "/build_info")
def build_info(call: UserCall) -> Value:
    revision = {"revision": f"stoker {version('stoker')}"}
    return {"api": revision, "engine": revision}


@routes.on("GET", PROJECT + "/services", "admin")
def services(call: UserCall) -> Value:
    """Only the process that answers is listed: the others are not recorded anywhere."""
    this = {
        **dict.fromkeys(["id", "engine_id"], _ID),
        **dict.fromkeys(["host", "hostname"], socket.gethostname()),
        "binary": "stoker",
        "topic": "engine",
        "status": "up",
        "report_interval": 0,
        "created_at": formatting.timestamp(_STARTED_AT),
        "updated_at": formatting.timestamp(now()),
        "deleted_at": None,
    }
    return {"services": [this]}
