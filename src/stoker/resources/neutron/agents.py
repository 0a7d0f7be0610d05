"""Schedules a network on DHCP agents, or a router on L3 agents."""

from collections.abc import Sequence
from dataclasses import dataclass

from stoker.model.cloud import Cloud
from stoker.resources.neutron import api


@dataclass(frozen=True, slots=True)
class Scheduler:
    agent: str
    hosted: str

    async def hosts(self, cloud: Cloud, id: str) -> list[str]:
        agents = api.collection(f"/{self.hosted}s/{id}/{self.agent}-agents", "agent")
        return [agent["id"] for agent in await cloud.list(agents)]

    async def place(self, cloud: Cloud, id: str, agents: Sequence[str]) -> None:
        hosts = await self.hosts(cloud, id)
        for agent in hosts:
            if agent not in agents:
                await api.delete(cloud, api.collection(self._path(agent), self.hosted), id)
        for agent in agents:
            if agent not in hosts:
                body = {f"{self.hosted}_id": id}
                await cloud.request(api.NETWORK, "POST", self._path(agent), json=body)

    def _path(self, agent: str) -> str:
        return f"/agents/{agent}/{self.agent}-{self.hosted}s"


DHCP = Scheduler("dhcp", "network")
L3 = Scheduler("l3", "router")
