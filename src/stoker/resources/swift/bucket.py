"""AWS::S3::Bucket, as a Swift container."""

from collections.abc import Iterable

from stoker.model.diagnostics import PropertyIssue
from stoker.model.resource import Context
from stoker.model.values import Properties, Value
from stoker.resources.bodies import present
from stoker.resources.swift.container import BaseContainer, Headers, meta, meta_in, tidy_acl


class Bucket(BaseContainer):
    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        if properties["AccessControl"] == "PublicReadWrite":
            message = "Swift takes no anonymous writes, so any user of the cloud may write instead"
            yield PropertyIssue(message, "AccessControl", severity="warning")

    def headers(self, ctx: Context, properties: Properties) -> dict[str, Headers]:
        access, site = properties["AccessControl"], properties["WebsiteConfiguration"] or {}
        # With no ACL, the project's own members may read and write.
        readers = {
            "PublicRead": ".r:*",
            "PublicReadWrite": ".r:*",
            "AuthenticatedRead": f"{ctx.cloud.project_id}:*",
        }
        tags = {tag["Key"]: tag["Value"] for tag in properties["Tags"] or ()}
        return {
            "AccessControl": {
                "x-container-read": readers.get(access, ""),
                "x-container-write": "*:*" if access == "PublicReadWrite" else "",
            },
            "WebsiteConfiguration": {
                "x-container-meta-web-index": site.get("IndexDocument") or "",
                "x-container-meta-web-error": site.get("ErrorDocument") or "",
            },
            "Tags": meta("x-container-meta-s3-tag", tags),
        }

    def properties_of(self, ctx: Context, headers: Headers) -> Properties:
        acls = tuple(tidy_acl(headers.get(f"x-container-{way}", "")) for way in ("read", "write"))
        canned: dict[tuple[str, ...], str] = {
            ("", ""): "Private",
            (".r:*", ""): "PublicRead",
            (".r:*", "*:*"): "PublicReadWrite",
            (f"{ctx.cloud.project_id}:*", ""): "AuthenticatedRead",
        }
        site, tags = (meta_in(headers, f"x-container-meta-{part}") for part in ("web", "s3-tag"))
        return {
            "AccessControl": canned.get(acls) or "read: {}; write: {}".format(*acls),
            "WebsiteConfiguration": present(
                IndexDocument=site.get("index"), ErrorDocument=site.get("error")
            ),
            "Tags": [{"Key": key, "Value": value} for key, value in tags.items()],
        }

    def matches(self, ctx: Context, name: str, wanted: Value, actual: Value) -> bool:
        if name == "Tags":  # Tags that others added are not drift.
            return all(tag in actual for tag in wanted)
        return super().matches(ctx, name, wanted, actual)
