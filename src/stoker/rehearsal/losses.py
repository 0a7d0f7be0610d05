"""Compares a stack before a change with the stack after the change has been undone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from stoker.engine.data_loss import data_lost
from stoker.engine.inventory import Inventory
from stoker.model.instance import Instance, Phase
from stoker.model.rehearsal import Loss, RehearsedRun
from stoker.model.stack import Source
from stoker.model.values import MASK, leaves, reveal, secrets_in
from stoker.operations.up import find_or_new_stack
from stoker.preview.project import Project
from stoker.preview.reading import read_project
from stoker.rehearsal.simulator import Simulator
from stoker.resources.owned_ids import owned_ids

_WITH_ADDRESSES = ("port", "floating IP", "router", "load balancer")


@dataclass(frozen=True, slots=True)
class _Address:
    ip: str
    holder_id: str
    owner_ids: tuple[str, ...]
    """The holder's ID, and the ID of any server that has the holder as a port."""


@dataclass(frozen=True, slots=True)
class Holdings:
    """A stack's stored instances and its project's addresses, at one moment."""

    last_good: Source | None
    inventory: Inventory
    addresses: list[_Address]

    @classmethod
    async def read(cls, simulator: Simulator) -> Self:
        workspace = simulator.workspace
        cloud = await workspace.connect()
        id = find_or_new_stack(workspace, cloud, simulator.stack).id
        inventory = Inventory(workspace.store.instances(id), workspace.catalogue)
        addresses = list(_addresses(await read_project(cloud, _WITH_ADDRESSES)))
        return cls(workspace.store.detail(id).last_good, inventory, addresses)

    def losses(self, after: "Holdings", runs: Sequence[RehearsedRun]) -> list[Loss]:
        """What these runs, which led to `after`, have taken from the stack's resources."""
        already_gone = {drift.resource for drift in runs[0].plan.drift if drift.state == "missing"}
        instances = [
            instance
            for instance in self.inventory
            if instance.phase is Phase.CURRENT and instance.path not in already_gone
        ]
        lost = {*self._lost_data(instances, after, runs), *self._lost_addresses(instances, after)}
        return sorted(lost)

    def _lost_data(
        self, instances: list[Instance], after: "Holdings", runs: Sequence[RehearsedRun]
    ) -> Iterator[Loss]:
        remaining = {instance.uid for instance in after.inventory}
        losing = [
            (change, run.outcome)
            for run in runs
            for change in run.plan.changes
            if change.loses_data
        ]
        planned = {(change.resource, change.physical_id) for change, _ in losing}
        wiped = {
            (change.resource, change.physical_id)
            for change, outcome in losing
            if change.action == "update" and change.resource not in outcome.skipped
        }
        for instance in instances:
            key, is_gone = (instance.path, instance.physical_id), instance.uid not in remaining
            if key in wiped or (is_gone and key in planned):
                yield Loss(instance.path, "data")
            elif is_gone and data_lost(self.inventory, replace(instance, deletion_policy="Delete")):
                yield Loss(instance.path, "retained_data")

    def _lost_addresses(self, instances: list[Instance], after: "Holdings") -> Iterator[Loss]:
        """A new object has an earlier address only by chance, unless the template asks for it."""
        owners = {id: instance for instance in instances for id in owned_ids(instance)}
        held = {(address.holder_id, address.ip) for address in after.addresses}
        in_use = {address.ip for address in after.addresses}
        for address in self.addresses:
            owner = next(filter(None, map(owners.get, address.owner_ids)), None)
            if owner is None or (address.holder_id, address.ip) in held:
                continue
            if address.ip not in in_use or address.ip not in leaves(owner.properties):
                is_secret = address.ip in leaves(reveal(secrets_in(owner.properties)))
                yield Loss(owner.path, "address", MASK if is_secret else address.ip)


def _addresses(project: Project) -> Iterator[_Address]:
    for port in project.of("port"):
        # A router's interface gets its subnet's gateway address again.
        if port["device_owner"].startswith("network:"):
            continue
        # A port of the stack comes first, so that its address is not reported for its server.
        for fixed in port["fixed_ips"]:
            yield _Address(fixed["ip_address"], port["id"], (port["id"], port["device_id"]))
    for floating in project.of("floating IP"):
        yield _Address(floating["floating_ip_address"], floating["id"], (floating["id"],))
    for balancer in project.of("load balancer"):
        yield _Address(balancer["vip_address"], balancer["vip_port_id"], (balancer["id"],))
    for router in project.of("router"):
        for fixed in (router["external_gateway_info"] or {}).get("external_fixed_ips", ()):
            yield _Address(fixed["ip_address"], router["id"], (router["id"],))
