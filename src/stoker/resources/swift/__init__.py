"""Object storage: Swift containers, and S3 buckets implemented as containers."""

from stoker.resources.family import Family

FAMILY = Family(
    types={"OS::Swift::Container": "container:Container", "AWS::S3::Bucket": "bucket:Bucket"}
)
