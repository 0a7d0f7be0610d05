"""Ironic's ports."""

from stoker.resources.family import Family

FAMILY = Family(
    types={"OS::Ironic::Port": "port:Port"},
    lookups={"node": "port:node_by_name", "portgroup": "port:group_by_name"},
)
