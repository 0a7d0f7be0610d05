"""A server's log of actions. The sandbox records only the attaching and detaching of volumes."""

from stoker.sandbox.core import Json, Request, Row, World
from stoker.sandbox.nova.api import SERVER, server_of, service
from stoker.sandbox.nova_style import PRECISE_TIME, fault, since

_ALL = SERVER + "/os-instance-actions"


def start(world: World, server_id: str, action: str, volume_id: str) -> None:
    world["_server_action"].put(
        {
            "id": f"req-{world.count('server actions')}",
            "server_id": server_id,
            "volume_id": volume_id,
            "action": action,
            "start_time": world.timestamp(PRECISE_TIME),
            "finish_time": None,
        }
    )


def finish(world: World, server_id: str, volume_id: str) -> None:
    table = world["_server_action"]
    for action in table.where(server_id=server_id, volume_id=volume_id):
        if action["finish_time"] is None:
            table.update(action["id"], finish_time=world.timestamp(PRECISE_TIME))


def _view(row: Row) -> Json:
    ids = {"request_id": row["id"], "instance_uuid": row["server_id"]}
    return ids | {"action": row["action"], "start_time": row["start_time"], "message": None}


@service.route("GET", _ALL)
def list_actions(request: Request, id: str) -> Json:
    rows = request.world["_server_action"].where(server_id=server_of(request, id)["id"])
    rows = sorted(rows, key=lambda row: row["start_time"], reverse=True)
    return {"instanceActions": [_view(row) for row in rows]}


@service.route("GET", _ALL + "/{request_id}")
def show_action(request: Request, id: str, request_id: str) -> Json:
    row = request.world["_server_action"].get(request_id)
    if row is None or row["server_id"] != server_of(request, id)["id"]:
        raise fault(404, f"Action {request_id} not found")
    times = {name: row[name] for name in ("start_time", "finish_time")}
    events = {"events": [{"event": f"compute_{row['action']}", **times}]}
    return {"instanceAction": _view(row) | (events if since(request, 51) else {})}
