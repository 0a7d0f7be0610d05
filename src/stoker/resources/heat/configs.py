"""The software config types. Each stores one document, and any change replaces the resource."""

from collections import Counter
from collections.abc import Iterable, Mapping

import yaml

from stoker.guests import configs, mime
from stoker.guests.identifiers import derived_id
from stoker.model.diagnostics import PropertyIssue
from stoker.model.instance import Instance
from stoker.model.resource import Context, Health
from stoker.model.values import (
    Properties,
    Secret,
    Unknown,
    Value,
    has_secret,
    is_known,
    reveal,
    select,
)
from stoker.resources.import_hooks import HeatResource, ImportHooks


class SoftwareConfig(ImportHooks):
    """Also StructuredConfig, whose `config` is a map."""

    def predict(self, properties: Properties) -> Mapping[str, Value]:
        return {"config": properties["config"]}

    def fields(self, ctx: Context) -> dict[str, Value]:
        """The document's fields, besides its name."""
        return {"group": configs.UNGROUPED, **ctx.properties, **self.predict(ctx.properties)}

    async def create(self, ctx: Context) -> None:
        id = ctx.physical_id or str(derived_id(ctx))
        fields = {**self.fields(ctx), "name": ctx.generated_name}
        ctx.identify(id)
        # Save the ID first, or a crash would leave a document that is never deleted.
        await ctx.save()
        configs.create(ctx.documents, fields, id=id, owner=ctx.stack.root_id)

    async def health(self, ctx: Context) -> Health:
        found = ctx.documents.get(configs.KIND, ctx.physical_id or "")
        return Health.HEALTHY if found else Health.MISSING

    async def attribute(self, ctx: Context, name: str) -> Value:
        found = ctx.documents.get(configs.KIND, ctx.physical_id or "")
        if found is None:
            return self.fields(ctx).get(name)
        return configs.view(found) if name == "show" else found.body.get(name)

    async def delete(self, ctx: Context) -> None:
        ctx.documents.delete(configs.KIND, ctx.physical_id or "")

    async def import_from_heat(
        self, ctx: Context, instance: Instance, source: HeatResource
    ) -> None:
        await self.create(ctx)


class SoftwareComponent(SoftwareConfig):
    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        listed = properties["configs"]
        if isinstance(listed, Unknown):
            return
        actions = [select(config, ["actions"]) or [] for config in listed]
        counts = Counter(action for names in actions if is_known(names) for action in set(names))
        for action in sorted(action for action, count in counts.items() if count > 1):
            yield PropertyIssue(f"more than one config is given for the action {action}", "configs")

    def predict(self, properties: Properties) -> Mapping[str, Value]:
        return {"config": {"configs": properties["configs"]}}

    def fields(self, ctx: Context) -> dict[str, Value]:
        return {**super().fields(ctx), "group": "component"}


class _PlainDumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


class CloudConfig(SoftwareConfig):
    def predict(self, properties: Properties) -> Mapping[str, Value]:
        settings = properties["cloud_config"]
        if not is_known(settings):
            return {}
        return {"config": "#cloud-config\n" + yaml.dump(settings or {}, Dumper=_PlainDumper)}


class MultipartMime(SoftwareConfig):
    def predict(self, properties: Properties) -> Mapping[str, Value]:
        return {}

    def fields(self, ctx: Context) -> dict[str, Value]:
        parts = []
        for part in ctx.properties["parts"]:
            text = configs.text(ctx.documents, part["config"])
            if part.get("type") == "multipart":
                parts += mime.split(text) or []
            else:
                parts.append(mime.part(text, part.get("filename"), part.get("subtype")))
        return {"group": ctx.properties["group"], "config": mime.join(parts)}

    async def attribute(self, ctx: Context, name: str) -> Value:
        value = await super().attribute(ctx, name)
        return Secret(value) if holds_secret(ctx, ctx.physical_id) else value


def holds_secret(ctx: Context, config_id: str | None) -> bool:
    """Whether a config, or a config that it includes, contains a secret.

    Its ID does not show that.
    """
    config = ctx.peer(config_id) if config_id else None
    if config is None:
        return False
    parts = reveal(config.properties.get("parts")) or ()
    return has_secret(config.properties) or any(holds_secret(ctx, part["config"]) for part in parts)
