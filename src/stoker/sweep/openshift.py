"""Reads the installer's `metadata.json`, and selects the objects of that OpenShift cluster."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stoker.model.errors import Refused
from stoker.sweep.graph import DependencyGraph
from stoker.sweep.kinds import BINDING, GROUP_USE, TAG, Item
from stoker.sweep.selectors import Selector, is_object

_MAX_FILE_BYTES = 2**20
_HINT = "Give the directory that `openshift-install create cluster` wrote, or its metadata.json."

_CSI_KEYS = {
    "volume": "cinder.csi.openstack.org/cluster",
    "snapshot": "cinder.csi.openstack.org/cluster",
    "backup": "cinder.csi.openstack.org/cluster",
    "share": "manila.csi.openstack.org/cluster",
    "share snapshot": "manila.csi.openstack.org/cluster",
}
_SERVICE_DESCRIPTION = (
    r"Kubernetes (?:external service \S+|ingress \S+ in namespace \S+) from cluster (\S+)"
)
_DESCRIPTIONS = {
    "load balancer": re.compile(_SERVICE_DESCRIPTION),
    "floating IP": re.compile(f"Floating IP for {_SERVICE_DESCRIPTION}"),
    "security group": re.compile(r"Security Group for \S+ Service LoadBalancer in cluster (\S+)"),
}
_BALANCER_NAME = re.compile(r"kube_service_([^_]+)_[^_]+_.+")
_INSTALLER_DESCRIPTION = "Created By OpenShift Installer"


@dataclass(frozen=True, slots=True)
class ClusterMetadata:
    identifier: dict[str, str]
    infra_id: str
    cloud: str | None
    region: str | None


def read_metadata(location: str) -> ClusterMetadata:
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
    return ClusterMetadata(
        identifier, infra_id, _text(platform.get("cloud")), _text(platform.get("region"))
    )


def _load(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_FILE_BYTES + 1)
        if len(content) > _MAX_FILE_BYTES:
            raise ValueError("it is larger than 1 MiB")
        document = json.loads(content)
    except OSError as error:
        raise Refused(f"{path} cannot be read: {error.strerror}.", hint=_HINT) from None
    except (ValueError, RecursionError) as error:
        raise Refused(f"{path} is not the installer's JSON: {error}.", hint=_HINT) from None
    return document if isinstance(document, dict) else {}


def _text(value: object) -> str | None:
    return value if isinstance(value, str) and value.strip() else None


class ClusterSelector(Selector):
    """Cluster names are compared whole, so `demo-1` is never `demo-10` or `demo-1-x7k2p`."""

    reads_metadata = True

    def __init__(self, metadata: ClusterMetadata) -> None:
        self._keys = list(metadata.identifier)
        (self._id,) = set(metadata.identifier.values())
        self._infra_id = metadata.infra_id
        self._known = {self._id}

    def borrowed_tags(self) -> dict[str, str]:
        return {
            "port": f"{self._infra_id}-dual-stack-vips-port",
            "network": f"{self._infra_id}-primaryClusterNetwork",
        }

    def select(self, graph: DependencyGraph) -> dict[Item, str]:
        objects = filter(is_object, graph.inventory.everything())
        self._known |= {cluster for item in objects for cluster in self._marks(item)}
        selected = super().select(graph)
        for tag in filter(graph.is_own, graph.inventory.of(TAG)):
            selected[tag] = "the cluster marked an object that it was lent"
            for link in graph.predecessors[tag]:
                group = graph.inventory.get("security group", link.body.get("group"))
                if link.kind == BINDING or (link.kind == GROUP_USE and group in selected):
                    selected[link] = "it is on a port that the cluster was lent"
        return selected

    def why(self, item: Item) -> str | None:
        if not is_object(item):
            return None
        if marks := self._marks(item):
            return marks.get(self._id)
        if (
            item.kind in ("server group", "volume")
            and self._cluster_by_name_prefix(item.name) == self._id
        ):
            return "named for the cluster"
        return None

    def _marks(self, item: Item) -> dict[str, str]:
        """The clusters whose full ID the object carries, each with the reason to show."""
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
        if cluster := _cluster_of_untagged(item):
            marks.setdefault(cluster, "the installer made it for the cluster")
        return marks

    def _cluster_by_name_prefix(self, name: str) -> str | None:
        """The longest known cluster ID that is a prefix of `name`."""
        matching = (cluster for cluster in self._known if f"{name}-".startswith(f"{cluster}-"))
        return max(matching, key=len, default=None)


def _cluster_of_untagged(item: Item) -> str | None:
    """The installer tags these objects in a second request, and may have stopped before it."""
    if item.kind == "floating IP" and item.description.endswith("-bootstrap-fip"):
        return item.description.removesuffix("-bootstrap-fip")
    if item.kind == "port" and item.description == _INSTALLER_DESCRIPTION:
        match = re.fullmatch("(.+)-(?:api|ingress)-port", item.name)
        return match[1] if match else None
    return None
