"""Operations that need no template and delete nothing: suspend, resume, check and drift."""

from functools import partial

from stoker.engine.apply.actions import run_action
from stoker.engine.drift import find_drift
from stoker.engine.session import Session
from stoker.model.instance import Action
from stoker.model.plan import Drift
from stoker.operations.run import Work
from stoker.operations.workspace import Workspace


def prepare_action(session: Session, action: Action) -> Work:
    """The work that suspends, resumes or checks every resource."""
    return partial(run_action, session, action)


async def drift(workspace: Workspace, name: str) -> list[Drift]:
    cloud = await workspace.connect()
    return await find_drift(workspace.session(workspace.find_in_project(cloud, name), cloud))
