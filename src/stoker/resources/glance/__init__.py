"""Images."""

from stoker.resources.family import Family

FAMILY = Family(
    types={"OS::Glance::Image": "image:LegacyImage", "OS::Glance::WebImage": "image:WebImage"},
    lookups={"image": "api:image"},
)
