"""The services of the sandbox. Each is imported and seeded when it is first used."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    """One service in the catalog."""

    type: str
    name: str  # Also its module or package under stoker.sandbox, which exports `service`.
    path: str = ""  # What its endpoint adds to its root. May hold {project_id}.
    at_root: bool = False  # Served from "/" and not "/<type>", as signed URLs need.

    @property
    def mount(self) -> str:
        return "" if self.at_root else f"/{self.type}"


ENTRIES = (
    Entry("identity", "keystone", "/v3"),
    Entry("network", "neutron"),
    Entry("image", "glance"),
    Entry("block-storage", "cinder", "/v3"),
    Entry("compute", "nova", "/v2.1"),
    Entry("load-balancer", "octavia"),
    Entry("object-store", "swift", "/v1/AUTH_{project_id}", at_root=True),
    Entry("dns", "designate"),
    Entry("key-manager", "barbican"),
    Entry("shared-file-system", "manila", "/v2"),
    Entry("alarming", "aodh"),
    Entry("workflow", "mistral", "/v2"),
    Entry("message", "zaqar"),
    Entry("container-infrastructure-management", "magnum", "/v1"),
    Entry("database", "trove", "/v1.0/{project_id}"),
    Entry("reservation", "blazar", "/v1"),
    Entry("application-container", "zun", "/v1"),
    Entry("baremetal", "ironic"),
)

BY_TYPE = {entry.type: entry for entry in ENTRIES}
