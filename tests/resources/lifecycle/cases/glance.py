"""Images. The lab imports them from its own web server, and the sandbox fetches nothing."""

from tests.resources.lifecycle.case import Case, Change, OutsideChange

IMAGES = Case(
    "images",
    optional=True,
    minimal="""
        image:
          type: OS::Glance::WebImage
          properties:
            {location: "http://127.0.0.1:9293/images/a", disk_format: raw, container_format: bare}
        old:
          type: OS::Glance::Image
          properties:
            {location: "http://127.0.0.1:9293/images/b", disk_format: raw, container_format: bare}
    """,
    full="""
        image:
          name: UNIQUE
          min_disk: 1
          min_ram: 64
          tags: [a]
          os_distro: debian
          extra_properties: {a/b: 1}
          visibility: shared
          members: [a-project]
        old: {name: UNIQUE-old, is_public: false, architecture: aarch64}
    """,
    expect={
        "image.show.status": "active",
        "image.show.a/b": "1",
        "old.show.visibility": "private",
    },
    changes=[
        Change(
            "in place",
            """
            image:
              {tags: null, os_distro: null, extra_properties: {c: d}, visibility: null,
               members: null, active: false}
            """,
            expect={
                "image.show": lambda image: not {"a/b", "os_distro"} & image.keys(),
                "image.show.c": "d",
                "image.show.tags": [],
                "image.show.status": "deactivated",
            },
        ),
        Change("location", "image: {location: 'http://127.0.0.1:9293/images/c'}", "image"),
    ],
    outside_changes=[
        OutsideChange("image", "image", "POST", "/images/<image>/members", {"member": "another"}),
        OutsideChange("old", "image", "PUT", "/images/<old>/tags/added"),
    ],
)

CASES = [IMAGES]
