"""The type catalogue of a rehearsal, which creates a missing object when it is looked up."""

from collections.abc import Callable

from stoker.guests import configs
from stoker.model.cloud import Cloud
from stoker.model.errors import NotFound
from stoker.model.rehearsal import Assumption
from stoker.operations.offline import SOFTWARE_CONFIG, OfflineCatalogue
from stoker.rehearsal.environment import RehearsalEnvironment
from stoker.resources import catalogue
from stoker.sandbox import Refusal, Sandbox

_IN_EVERY_PROJECT = Assumption("security_group", "default")


class AssumingCatalogue(OfflineCatalogue):
    """Creates in the sandbox each object that the template expects the user's cloud to have."""

    def __init__(
        self, environment: RehearsalEnvironment, is_external: Callable[[Assumption], bool]
    ) -> None:
        self.assumed: dict[Assumption, str] = {}
        """The ID of each assumed object."""
        self._environment = environment
        self._is_external = is_external

    async def lookup(self, cloud: Cloud, kind: str, name: str) -> str:
        assumption = Assumption(kind, name)
        if kind == SOFTWARE_CONFIG and self._is_external(assumption):
            configs.create(self._environment.store.documents(cloud.project_id), {}, id=name)
            self.assumed[assumption] = name
        is_assumable = kind in Sandbox.assumable_kinds() and self._is_external(assumption)
        try:
            id = await catalogue().lookup(cloud, kind, name)
        except NotFound:
            if not is_assumable:
                raise
            return self.assume(assumption)
        if (
            not is_assumable
            or assumption == _IN_EVERY_PROJECT
            or self._environment.sandbox.has_made(id)
        ):
            return id
        # A seeded object, such as the network `private`, must also accept any address.
        return self.assume(assumption)

    def assume(self, assumption: Assumption) -> str:
        try:
            id = self._environment.sandbox.assume(assumption.kind, assumption.name)
        except Refusal as refusal:
            raise NotFound(f"no {assumption.noun} can be named {assumption.name!r}") from refusal
        self.assumed[assumption] = id
        return id
