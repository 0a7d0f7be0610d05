"""Catalogues for rehearsing, in which a name that is looked up need not exist beforehand."""

from collections.abc import Callable

from stoker.guests import configs
from stoker.model.cloud import Cloud
from stoker.model.errors import NotFound
from stoker.model.rehearsal import Assumption
from stoker.operations.offline import SOFTWARE_CONFIG, Credulous
from stoker.rehearsal.environment import Stage
from stoker.resources import catalogue
from stoker.sandbox import Refusal, Sandbox

_IN_EVERY_PROJECT = Assumption("security_group", "default")


class Assuming(Credulous):
    """Adds to the stage whatever is looked up, if it is for the author's cloud to provide."""

    def __init__(self, stage: Stage, is_foreign: Callable[[Assumption], bool]) -> None:
        self.assumed: dict[Assumption, str] = {}
        """With the ID of each."""
        self._stage = stage
        self._is_foreign = is_foreign

    async def lookup(self, cloud: Cloud, kind: str, name: str) -> str:
        wanted = Assumption(kind, name)
        if kind == SOFTWARE_CONFIG and self._is_foreign(wanted):
            configs.create(self._stage.store.documents(cloud.project_id), {}, id=name)
            self.assumed[wanted] = name
        is_assumable = kind in Sandbox.assumable_kinds() and self._is_foreign(wanted)
        try:
            id = await catalogue().lookup(cloud, kind, name)
        except NotFound:
            if not is_assumable:
                raise
            return self.assume(wanted)
        if not is_assumable or wanted == _IN_EVERY_PROJECT or self._stage.sandbox.has_made(id):
            return id
        # The seed's `private` is not the author's, so it too must hold any address.
        return self.assume(wanted)

    def assume(self, wanted: Assumption) -> str:
        try:
            id = self._stage.sandbox.assume(wanted.kind, wanted.name)
        except Refusal as refusal:
            raise NotFound(f"no {wanted.noun} can be named {wanted.name!r}") from refusal
        self.assumed[wanted] = id
        return id
