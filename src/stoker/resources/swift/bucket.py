"""AWS::S3::Bucket, as a Swift container."""

from collections.abc import Iterable

from stoker.model.diagnostics import PropertyIssue
from stoker.model.resource import Context
from stoker.model.values import Properties
from stoker.resources.swift.container import BaseContainer, Headers, meta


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
