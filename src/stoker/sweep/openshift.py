"""An OpenShift cluster: its installer's `metadata.json`, and the marks on what was made for it."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stoker.model.errors import Refused
from stoker.sweep.graph import DependencyGraph
from stoker.sweep.kinds import BINDING, GROUP_USE, TAG, Item
from stoker.sweep.selectors import Selector, is_object

_LARGEST_FILE = 2**20
_HINT = "Give the directory that `openshift-install create cluster` wrote, or its metadata.json."

_CSI_KEYS = {
    "volume": "cinder.csi.openstack.org/cluster",
    "snapshot": "cinder.csi.openstack.org/cluster",
    "backup": "cinder.csi.openstack.org/cluster",
    "share": "manila.csi.openstack.org/cluster",
    "share snapshot": "manila.csi.openstack.org/cluster",
}
_FOR_A_SERVICE = (
    r"Kubernetes (?:external service \S+|ingress \S+ in namespace \S+) from cluster (\S+)"
)
_DESCRIPTIONS = {
    "load balancer": re.compile(_FOR_A_SERVICE),
    "floating IP": re.compile(f"Floating IP for {_FOR_A_SERVICE}"),
    "security group": re.compile(r"Security Group for \S+ Service LoadBalancer in cluster (\S+)"),
}
_BALANCER_NAME = re.compile(r"kube_service_([^_]+)_[^_]+_.+")
_BY_THE_INSTALLER = "Created By OpenShift Installer"


@dataclass(frozen=True, slots=True)
class Metadata:
    identifier: dict[str, str]
    infra_id: str
    cloud: str | None
    region: str | None


def read_metadata(location: str) -> Metadata:
    if not location.strip():
        raise Refused("No directory was given for the OpenShift cluster.", hint=_HINT)
    path = Path(location).expanduser()
    path = path / "metadata.json" if path.is_dir() else path
    document = _load(path)
    platform = document.get("openstack") or document.get("powervc")
    if not isinstance(platform, dict):
        raise Refused(f"{path} does not describe a cluster on OpenStack.", hint=_HINT)
    identifier = platform.get("identifier")
    texts = [*identifier, *identifier.values()] if isinstance(identifier, dict) else []
    if not (identifier and texts and all(map(_text, texts))):
        raise Refused(
            f"{path} has an empty or malformed identifier, which could select anything.",
            hint='It should read "identifier": {"openshiftClusterID": "INFRA-ID"}.',
        )
    if len(set(identifier.values())) > 1:
        raise Refused(
            f"{path} has several values in its identifier, and any could be another's mark too.",
            hint="Keep only the entry that has the cluster's infra ID.",
        )
    infra_id = _text(document.get("infraID")) or next(iter(identifier.values()))
    return Metadata(
        identifier, infra_id, _text(platform.get("cloud")), _text(platform.get("region"))
    )


def _load(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_FILE + 1)
        if len(content) > _LARGEST_FILE:
            raise ValueError("it is larger than 1 MiB")
        document = json.loads(content)
    except OSError as error:
        raise Refused(f"{path} cannot be read: {error.strerror}.", hint=_HINT) from None
    except (ValueError, RecursionError) as error:
        raise Refused(f"{path} is not the installer's JSON: {error}.", hint=_HINT) from None
    return document if isinstance(document, dict) else {}


def _text(value: object) -> str | None:
    return value if isinstance(value, str) and value.strip() else None


class Cluster(Selector):
    """Cluster names are compared whole, so `demo-1` is never `demo-10` or `demo-1-x7k2p`."""

    reads_metadata = True

    def __init__(self, metadata: Metadata) -> None:
        self._keys = list(metadata.identifier)
        (self._id,) = set(metadata.identifier.values())
        self._infra_id = metadata.infra_id
        self._known = {self._id}

    def borrowed_tags(self) -> dict[str, str]:
        return {
            "port": f"{self._infra_id}-dual-stack-vips-port",
            "network": f"{self._infra_id}-primaryClusterNetwork",
        }

    def choose(self, web: DependencyGraph) -> dict[Item, str]:
        objects = filter(is_object, web.survey.everything())
        self._known |= {cluster for item in objects for cluster in self._marks(item)}
        chosen = super().choose(web)
        for tag in filter(web.is_own, web.survey.of(TAG)):
            chosen[tag] = "the cluster marked an object that it was lent"
            for link in web.sooner[tag]:
                group = web.survey.get("security group", link.body.get("group"))
                if link.kind == BINDING or (link.kind == GROUP_USE and group in chosen):
                    chosen[link] = "it is on a port that the cluster was lent"
        return chosen

    def why(self, item: Item) -> str | None:
        if not is_object(item):
            return None
        if marks := self._marks(item):
            return marks.get(self._id)
        if item.kind in ("server group", "volume") and self._named_for(item.name) == self._id:
            return "named for the cluster"
        return None

    def _marks(self, item: Item) -> dict[str, str]:
        """Each cluster that the object names in full, and how."""
        marks = {}
        for key in self._keys:
            for text in [*item.tags, *([item.description] if item.kind == "load balancer" else [])]:
                if text.startswith(f"{key}="):
                    marks[text.removeprefix(f"{key}=")] = f"tagged {text}"
        for key in filter(None, [*self._keys, _CSI_KEYS.get(item.kind)]):
            if cluster := item.metadata(key):
                marks.setdefault(cluster, f"its metadata has {key}={cluster}")
        pattern = _DESCRIPTIONS.get(item.kind)
        if match := pattern and pattern.fullmatch(item.description):
            marks.setdefault(match[1], "Kubernetes made it for the cluster")
        if item.kind == "load balancer" and (match := _BALANCER_NAME.fullmatch(item.name)):
            marks.setdefault(match[1], "Kubernetes made it for the cluster")
        if cluster := _before_tagging(item):
            marks.setdefault(cluster, "the installer made it for the cluster")
        return marks

    def _named_for(self, name: str) -> str | None:
        """Of the clusters in sight whose name begins this one, the longest."""
        fitting = (each for each in self._known if f"{name}-".startswith(f"{each}-"))
        return max(fitting, key=len, default=None)


def _before_tagging(item: Item) -> str | None:
    """The installer tags these in a second request, and may have died before it."""
    if item.kind == "floating IP" and item.description.endswith("-bootstrap-fip"):
        return item.description.removesuffix("-bootstrap-fip")
    if item.kind == "port" and item.description == _BY_THE_INSTALLER:
        match = re.fullmatch("(.+)-(?:api|ingress)-port", item.name)
        return match[1] if match else None
    return None
