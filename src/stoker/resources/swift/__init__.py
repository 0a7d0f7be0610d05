"""Object storage: Swift containers, under their own name and as S3 buckets."""

from stoker.resources.family import Family

FAMILY = Family(
    types={"OS::Swift::Container": "container:Container", "AWS::S3::Bucket": "bucket:Bucket"}
)
