"""Answers whether one end can reach another, from the live project. Nothing is written."""

from stoker.model.masking import masking_errors
from stoker.model.reach import Answer
from stoker.operations.workspace import Workspace
from stoker.preview.forecast import read_live
from stoker.preview.reach.queries import checked_traffic, masked


async def reach(
    workspace: Workspace, name: str, source: str, target: str, protocol: str, port: int | None
) -> Answer:
    checked_traffic(protocol, port)
    cloud = await workspace.connect()
    session = workspace.session(workspace.find_in_project(cloud, name), cloud)
    with masking_errors(session.secrets):
        answer = (await read_live(session)).query(source, target, protocol, port)
    return masked(answer, session.secrets_in_project())
