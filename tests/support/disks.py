"""Servers with each kind of disk, for the tests of data loss. They also boot on the lab."""

from tests.support.world import resource

VOLUME = resource("OS::Cinder::Volume", size=1)
BOOT_VOLUME = {"image": "cirros", "volume_size": 1, "boot_index": 0, "delete_on_termination": True}
KEPT_BOOT_VOLUME = BOOT_VOLUME | {"delete_on_termination": False}


def server(image="cirros", **properties):
    common = {"flavor": "m1.tiny", "networks": [{"allocate_network": "none"}]}
    return resource("OS::Nova::Server", image=image, **common, **properties)


def server_on(*devices):
    return server(image=None, block_device_mapping_v2=list(devices))


def group(count, member, **properties):
    return resource("OS::Heat::ResourceGroup", count=count, resource_def=member, **properties)
