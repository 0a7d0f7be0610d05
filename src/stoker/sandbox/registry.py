"""The sandbox's services. A service is imported and seeded on first use."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CatalogEntry:
    """One service in the catalog."""

    type: str
    name: str  # Also the module or package under stoker.sandbox that exports `service`.
    path: str = ""  # Appended to the root URL to form the endpoint. May contain {project_id}.
    at_root: bool = False  # Served from "/" and not "/<type>", as signed URLs need.

    @property
    def mount(self) -> str:
        return "" if self.at_root else f"/{self.type}"


CATALOG = (
    CatalogEntry("identity", "keystone", "/v3"),
    CatalogEntry("network", "neutron"),
    CatalogEntry("image", "glance"),
    CatalogEntry("block-storage", "cinder", "/v3"),
    CatalogEntry("compute", "nova", "/v2.1"),
    CatalogEntry("load-balancer", "octavia"),
    CatalogEntry("object-store", "swift", "/v1/AUTH_{project_id}", at_root=True),
    CatalogEntry("dns", "designate"),
    CatalogEntry("key-manager", "barbican"),
    CatalogEntry("shared-file-system", "manila", "/v2"),
    CatalogEntry("alarming", "aodh"),
    CatalogEntry("workflow", "mistral", "/v2"),
    CatalogEntry("message", "zaqar"),
    CatalogEntry("container-infrastructure-management", "magnum", "/v1"),
    CatalogEntry("database", "trove", "/v1.0/{project_id}"),
    CatalogEntry("reservation", "blazar", "/v1"),
    CatalogEntry("application-container", "zun", "/v1"),
    CatalogEntry("baremetal", "ironic"),
)

BY_TYPE = {entry.type: entry for entry in CATALOG}
