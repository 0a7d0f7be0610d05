"""An update through the API is its own consent, as in Heat."""

from tests.support.disks import BOOT_VOLUME, group, server, server_on
from tests.support.world import hot


def test_a_rename_with_an_edit_and_a_lower_count_go_ahead(api, service):
    member = server_on(BOOT_VOLUME)
    stack = api.create(hot({"db": server(metadata={"release": "v1"}), "web": group(2, member)}))
    api.update(stack, hot({"data": server(metadata={"release": "v2"}), "web": group(1, member)}))
    assert set(api.ids(stack)) == {"data", "web"}
    assert (len(service.objects("server")), len(service.objects("volume"))) == (2, 1)
