"""Barbican's containers, which hold named references to secrets."""

from collections.abc import Iterable
from typing import ClassVar

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.resource import Context, Health
from stoker.model.values import Properties, Value
from stoker.resources.barbican import api
from stoker.resources.ordering import entries


def _contents(container: Json) -> dict[str, str]:
    return {ref["name"]: api.uuid_in(ref["secret_ref"]) for ref in container["secret_refs"]}


class GenericContainer(api.BarbicanType):
    collection = api.CONTAINERS
    quota = "containers"
    kind: ClassVar[str] = "generic"

    def references(self, properties: Properties) -> list[tuple[Value, Value]]:
        """Each secret's name in the container, and its URL."""
        return [(ref.get("name"), ref.get("ref")) for ref in entries(properties["secrets"])]

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        urls = [url for _, url in self.references(properties) if isinstance(url, str)]
        if len(set(urls)) < len(urls):
            yield PropertyIssue("a container cannot hold the same secret twice")

    def matches_request(self, found: Json, body: Json) -> bool:
        return bool(found["type"] == body["type"] and _contents(found) == _contents(body))

    async def create_body(self, ctx: Context) -> Json:
        references = self.references(ctx.properties)
        return {
            "name": ctx.properties["name"] or ctx.generated_name,
            "type": self.kind,
            "secret_refs": [{"name": name, "secret_ref": url} for name, url in references],
        }

    async def health(self, ctx: Context) -> Health:
        # A secret that is deleted drops out of its containers, and cannot be put back.
        found = await self.read(ctx)
        if found and len(found["secret_refs"]) < len(self.references(ctx.properties)):
            return Health.BROKEN
        return await super().health(ctx)

    async def attribute(self, ctx: Context, name: str) -> Value:
        if name == "secret_refs":
            return {ref["name"]: ref["secret_ref"] for ref in (await self.current(ctx))[name]}
        return await super().attribute(ctx, name)


class CertificateContainer(GenericContainer):
    kind = "certificate"

    def references(self, properties: Properties) -> list[tuple[Value, Value]]:
        given = ((name, url) for name, url in properties.items() if url and name.endswith("_ref"))
        return [(name.removesuffix("_ref"), url) for name, url in given]


class RsaContainer(CertificateContainer):
    kind = "rsa"
