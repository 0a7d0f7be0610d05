"""Zun's containers."""

from stoker.resources.family import Family

FAMILY = Family(types={"OS::Zun::Container": "container:Container"})
