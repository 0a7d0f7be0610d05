"""OS::Nova::KeyPair.

If no key is given, a key is generated here and stored before the request, so a lost reply cannot
lose the private key. The public key is the mark: a key pair with a different public key is never
adopted or deleted.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from stoker.model.clock import now
from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Duplicate, Gone
from stoker.model.facts import Claim, Peers
from stoker.model.instance import Intent
from stoker.model.resource import Context, Health
from stoker.model.values import Properties, Value
from stoker.resources.bodies import present
from stoker.resources.import_hooks import ImportHooks
from stoker.resources.nova import api
from stoker.resources.rest import item_path


class KeyPair(ImportHooks):
    service = api.COMPUTE
    named_as = ("keypair", "name")
    generates_values = True
    attributes_in_data = True

    def check(self, properties: Properties) -> Iterator[PropertyIssue]:
        if not properties["public_key"] and properties["save_private_key"] is False:
            message = "the key is generated and its private half thrown away, so it opens nothing"
            yield PropertyIssue(
                message, "name", "give public_key, or set save_private_key", "warning"
            )

    def claims(self, properties: Properties, peers: Peers) -> Iterator[Claim]:
        yield Claim("key pair", properties["user"] or "", properties["name"])

    def link_ends(self, properties: Properties) -> Value:
        # The physical ID is the name, which another user's key pair may have too.
        return [properties["user"] or "", properties["name"]]

    def predict(self, properties: Properties) -> Mapping[str, Value]:
        given = properties["public_key"]
        return {"public_key": given} if isinstance(given, str) and given else {}

    def predict_reference(self, properties: Properties) -> Value:
        return properties["name"]

    async def attribute(self, ctx: Context, name: str) -> Value:
        if name == "private_key":
            return ctx.data.get("private_key", "")
        if name == "public_key" and (known := _public_key(ctx)):
            return known
        found = await self._request(ctx, "GET", self._key(ctx))
        return found if name == "show" or found is None else found[name]

    async def health(self, ctx: Context) -> Health:
        return Health.HEALTHY if await self._is_ours(ctx, self._key(ctx)) else Health.MISSING

    async def find(self, ctx: Context, intent: Intent) -> list[str]:
        return [intent.hint["name"]] if await self._is_ours(ctx, intent.hint) else []

    async def create(self, ctx: Context) -> None:
        properties = ctx.properties
        if "" not in ctx.parts and await self._request(ctx, "GET", self._key(ctx)):
            raise Duplicate(
                f"the key pair {properties['name']!r} exists already",
                hint="Delete it, choose another name, or take it in with `stoker state adopt`.",
            )
        if not _public_key(ctx):
            ctx.data["public_key"], private_key = _generate(properties["type"], ctx.cloud.user_id)
            if properties["save_private_key"]:
                ctx.data["private_key"] = private_key
        key = self._key(ctx)

        async def send(_: Intent) -> str:
            body = {"keypair": present(**key, type=properties["type"])}
            version = api.KEYPAIRS.microversion
            await ctx.cloud.request(
                api.COMPUTE, "POST", api.KEYPAIRS.path, json=body, microversion=version
            )
            return str(key["name"])

        await ctx.make(send, hint=key, natural=True)

    async def delete(self, ctx: Context) -> None:
        if ctx.physical_id and await self._is_ours(ctx, self._key(ctx)):
            await self._request(ctx, "DELETE", self._key(ctx))

    async def discard(self, ctx: Context, intent: Intent, id: str) -> None:
        await self._request(ctx, "DELETE", intent.hint)

    def _key(self, ctx: Context) -> Json:
        name = ctx.physical_id or ctx.properties["name"]
        return {"name": name, "user_id": ctx.properties["user"], "public_key": _public_key(ctx)}

    async def _is_ours(self, ctx: Context, key: Json) -> bool:
        """An adopted key pair has no public key on record."""
        found = await self._request(ctx, "GET", key)
        return found is not None and (key["public_key"] or "").split() in (
            [],
            found["public_key"].split(),
        )

    async def _request(self, ctx: Context, method: str, key: Json) -> Json | None:
        with suppress(Gone):
            reply = await ctx.cloud.request(
                api.COMPUTE,
                method,
                item_path(api.KEYPAIRS, key["name"]),
                query={"user_id": key["user_id"]},
                microversion=api.KEYPAIRS.microversion,
            )
            return dict(reply.json["keypair"]) if reply.json else None
        return None


def _public_key(ctx: Context) -> str | None:
    return ctx.properties["public_key"] or ctx.data.get("public_key") or None


def _generate(kind: str | None, owner: str) -> tuple[str, str]:
    """Returns the public and private key. Uses RSA, as Nova did, because old guests need it."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import rsa

    key, pem = rsa.generate_private_key(65537, 2048), serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    )
    if kind == "x509":
        name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, owner)])
        start = datetime.fromtimestamp(now(), UTC)
        end, serial = start + timedelta(days=3650), x509.random_serial_number()
        builder = x509.CertificateBuilder(name, name, key.public_key(), serial, start, end)
        usage = x509.ExtendedKeyUsage([x509.oid.ExtendedKeyUsageOID.CLIENT_AUTH])
        public = builder.add_extension(usage, False).sign(key, hashes.SHA256()).public_bytes(pem)
    else:
        public = key.public_key().public_bytes(
            serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH
        )
    return public.decode(), private.decode()
