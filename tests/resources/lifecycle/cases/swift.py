"""Containers and buckets."""

from tests.resources.lifecycle.case import Case, Change


def lacks(header):
    return lambda headers: header not in headers


CASES = [
    Case(
        "containers",
        minimal="""
            container: {type: OS::Swift::Container}
            bucket: {type: AWS::S3::Bucket}
        """,
        full="""
            container:
              name: UNIQUE and more?
              X-Container-Read: ".r:*, .rlistings"
              X-Container-Write: "*:*"
              X-Container-Meta: {Colour: red, Size: 3}
              PurgeOnDelete: true
            bucket:
              AccessControl: PublicReadWrite
              WebsiteConfiguration: {IndexDocument: index.html, ErrorDocument: error.html}
              Tags: [{Key: team, Value: web}]
        """,
        expect={
            "container.ObjectCount": 0,
            "container.WebsiteURL": lambda url: url.endswith("%20and%20more%3F"),
            "container.HeadContainer.x-container-meta-size": "3",
            "bucket.show.x-container-read": ".r:*",
            "bucket.show.x-container-meta-s3-tag-team": "web",
        },
        changes=[
            Change(
                "in place",
                """
                container: {X-Container-Write: null, X-Container-Meta: {Colour: blue}}
                bucket: {AccessControl: Private, Tags: null}
                """,
                expect={
                    "container.HeadContainer.x-container-meta-colour": "blue",
                    "container.HeadContainer": lacks("x-container-meta-size"),
                    "container.show": lacks("x-container-write"),
                    "bucket.show": lacks("x-container-read"),
                },
            ),
            Change("another name", "container: {name: UNIQUE-2}", replaces="container"),
        ],
    )
]
