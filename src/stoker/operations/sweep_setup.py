"""Builds a sweeper, for `sweep` and for `down --remove-blocker`."""

import asyncio
import math
from functools import partial

from stoker.cloud import Connection
from stoker.model.clock import now
from stoker.model.progress import Observer
from stoker.model.sweep import Selection
from stoker.operations.snapshots import copy_names
from stoker.operations.workspace import Workspace
from stoker.sweep.owners import OwningStack, stoker_stack
from stoker.sweep.selection import Scanner
from stoker.sweep.selectors import Selector
from stoker.sweep.sweeper import SweepControls, Sweeper


def new_sweeper(
    workspace: Workspace, cloud: Connection, selection: Selection, selector: Selector
) -> Sweeper:
    scanner = Scanner(cloud, selection, selector, partial(stored_owners, workspace, cloud))
    return Sweeper(cloud, workspace.store.documents(cloud.project_id), scanner)


def stored_owners(workspace: Workspace, cloud: Connection) -> list[OwningStack]:
    """The stacks of this state that may have objects in the project and region."""
    store, documents = workspace.store, workspace.store.documents(cloud.project_id)
    # A stack in another region can have a nested stack in this region.
    held = {
        stack: [
            instance
            for instance in store.instances(stack.id)
            if (instance.region or stack.region) == cloud.region
        ]
        for stack in store.stacks(project_id=cloud.project_id)
    }
    return [
        stoker_stack(stack, instances, copy_names(documents, stack.id))
        for stack, instances in held.items()
        if instances or stack.region == cloud.region
    ]


def sweep_controls(
    timeout: float | None, observer: Observer | None, stop: asyncio.Event | None
) -> SweepControls:
    deadline = now() + timeout if timeout else math.inf
    return SweepControls(observer or Observer(), stop or asyncio.Event(), deadline)
