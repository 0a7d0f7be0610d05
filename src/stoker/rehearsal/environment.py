"""A state and a sandbox, both in memory."""

from collections.abc import Collection, Container

from stoker.cloud import Connection
from stoker.engine.session import Session
from stoker.model.rehearsal import Assumption
from stoker.model.resource import GuestUrls
from stoker.model.stack import Stack
from stoker.operations.workspace import Workspace
from stoker.sandbox import Sandbox

LISTENER = "http://stoker.sandbox.invalid"
# The user's cloud is unknown, so the sandbox's size and layout must not cause a refusal.
_TRAITS = ("any_zone", "many_hosts", "consoles", "one_network")


class RehearsalEnvironment(Workspace):
    def __init__(self, sandbox: Sandbox) -> None:
        super().__init__("sqlite://", sandbox=sandbox)
        self.guest_urls = GuestUrls(LISTENER, LISTENER)

    def session(
        self, stack: Stack, cloud: Connection, deleted_with: Collection[str] = ()
    ) -> Session:
        session = super().session(stack, cloud, deleted_with)
        if self.declared_protections:
            session.detail.project_protected = list(self.declared_protections)
        return session

    async def reconnect(self) -> None:
        if self._connection:
            await self._connection.close()
        self._connection = await self._sign_in()

    def relax_sandbox(self, own: Container[Assumption]) -> None:
        self.sandbox.assume("fabric", "any")
        for trait in _TRAITS:
            self.sandbox.assume("trait", trait)
        # The seeded key pair and flavors must not conflict with those that the template creates.
        self.sandbox.call("compute", "DELETE", "/v2.1/os-keypairs/default")
        for flavor in self.sandbox.call("compute", "GET", "/v2.1/flavors")["flavors"]:
            if Assumption("flavor", flavor["name"]) in own:
                path = f"/v2.1/flavors/{flavor['id']}"
                self.sandbox.call("compute", "DELETE", path, cloud="lab-admin")
