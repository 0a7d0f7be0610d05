"""Finds the items whose address is in given CIDRs."""

from stoker.resources.address_index import AddressIndex

ADDRESSES = ["10.0.1.255", None, "fd00::5", "10.0.2.0", "10.0.1.0", "10.0.0.255", "10.0.1.0", "::1"]


def positions_within(*cidrs):
    return AddressIndex(range(len(ADDRESSES)), ADDRESSES.__getitem__).within(cidrs)


def test_a_cidr_has_its_first_and_last_address_in_the_original_order():
    assert positions_within("10.0.1.0/24") == [0, 4, 6]


def test_an_item_in_several_cidrs_is_found_once():
    assert positions_within("fd00::/64", "10.0.0.0/23", "10.0.1.0/24") == [0, 2, 4, 5, 6]


def test_ip_versions_stay_apart():
    assert positions_within("0.0.0.0/8") == []
    assert positions_within("::/0") == [2, 7]
