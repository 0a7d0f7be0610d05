"""Creates a temporary lab project, and counts requests in the lab's access logs."""

import asyncio
import os
import re
from contextlib import contextmanager
from pathlib import Path

import yaml

from tests.support.object_builder import own_project

HOME = Path(os.environ.get("LAB_HOME", "~/.cache/stoker-lab")).expanduser()
CLOUDS = HOME / "clouds.yaml"
HEAT_URL = "http://127.0.0.1:8004"

_LOGS = [HOME / f"logs/{name}-api.log" for name in ("keystone", "neutron", "nova", "glance")]
_ACCESS = re.compile(r'^ACCESS \[.*?\] "(\S+ \S+) \S+" \d+ \d+ms "(.*)"$', re.MULTILINE)
_TOOLS = re.compile(r"stoker|heat-engine|HashiCorp Terraform")
# Heat shares these clients with the services, which call each other. Only the requests that no
# service makes are counted, so Heat's figure is a little low.
_HEAT_ONLY_REQUESTS = {
    "python-novaclient": re.compile(r"\w+ /v2.1(?!/os-server-external-events)"),
    "python-glanceclient": re.compile(r"GET /v2/images\?name="),
    "python-neutronclient": re.compile(
        r"(POST|DELETE) /v2.0/(?!ports/.*/bindings)"
        r"|PUT /v2.0/(routers|floatingips)"
        r"|GET /v2.0/(networks|subnets|routers|floatingips|security-groups)/[-\w]+$"
        r"|GET /v2.0/[-\w]+\?(id=[-\w]+&fields=id$|name=)"
    ),
}


@contextmanager
def project():
    """Yields the `auth` of a member of a new project."""
    admin = yaml.safe_load(CLOUDS.read_text())["clouds"]["lab-admin"]
    with asyncio.Runner() as runner:
        manager = own_project(admin)
        entry = runner.run(manager.__aenter__())
        try:
            yield entry["auth"]
        finally:
            runner.run(manager.__aexit__(None, None, None))


def pid_of(daemon):
    return int((HOME / f"run/{daemon}.pid").read_text().split()[0])


class RequestCounter:
    """Counts requests since its creation. Nothing else may use the lab meanwhile."""

    def __init__(self):
        self._starts = {log: log.stat().st_size for log in _LOGS}

    def count(self):
        return sum(_is_from_tool(request, agent) for request, agent in self._logged())

    def _logged(self):
        for log, start in self._starts.items():
            with log.open(errors="replace") as file:
                file.seek(start)
                yield from _ACCESS.findall(file.read())


def _is_from_tool(request, agent):
    if agent in _HEAT_ONLY_REQUESTS:
        return bool(_HEAT_ONLY_REQUESTS[agent].match(request))
    return bool(_TOOLS.match(agent))
