"""Software configs and deployments that users manage themselves, outside any stack."""

from collections.abc import Mapping

from stoker.guests import configs, deployments, servers
from stoker.model.values import Value
from stoker.service.app import ServiceApp
from stoker.service.credentials import Caller
from stoker.service.errors import over_limit

View = dict[str, Value]


class Software:
    """The configs and deployments of the caller's project. Other projects' are not found."""

    def __init__(self, app: ServiceApp, caller: Caller) -> None:
        self._app = app
        self._caller = caller
        self._documents = app.store.documents(caller.project_id)

    def configs(self) -> list[View]:
        return [
            configs.view(document, detail=False) for document in self._documents.list(configs.KIND)
        ]

    def config(self, id: str) -> View:
        return configs.view(configs.get(self._documents, id))

    def create_config(self, fields: Mapping[str, Value]) -> View:
        count = self._documents.count(configs.KIND, owner="")
        _check_limit("configs", count, self._app.settings.max_software_configs)
        return configs.view(configs.create(self._documents, fields))

    def delete_config(self, id: str) -> None:
        deployments.delete_config(self._documents, id)

    def deployments(self, server_id: str | None) -> list[View]:
        return [
            deployments.view(document)
            for document in self._documents.list(deployments.KIND, server_id)
        ]

    def deployment(self, id: str) -> View:
        return deployments.view(deployments.get(self._documents, id))

    def for_server(self, server_id: str) -> list[View]:
        return deployments.for_server(self._documents, server_id)

    def create_deployment(self, fields: Mapping[str, Value]) -> View:
        count = self._documents.count(deployments.KIND)
        _check_limit("deployments", count, self._app.settings.max_software_deployments)
        return self._published(deployments.view(deployments.create(self._documents, fields)))

    def update_deployment(self, id: str, fields: Mapping[str, Value]) -> View:
        return self._published(deployments.view(deployments.update(self._documents, id, fields)))

    def delete_deployment(self, id: str) -> None:
        deleted = self.deployment(id)
        self._documents.delete(deployments.KIND, id)
        self._published(deleted)

    def _published(self, deployment: View) -> View:
        server_id = deployment["server_id"]
        self._app.with_cloud(
            self._caller, lambda cloud: servers.publish(cloud, self._documents, server_id)
        )
        return deployment


def _check_limit(plural: str, count: int, limit: int) -> None:
    if count >= limit:
        raise over_limit(f"software {plural} per tenant", limit, plural)
