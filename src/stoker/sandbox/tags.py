"""The filters on tags that Neutron's and Octavia's listings share."""

from collections.abc import Callable, Mapping

TAG_FILTERS: Mapping[str, Callable[[set[str], set[str]], bool]] = {
    "tags": lambda wanted, held: wanted <= held,
    "tags-any": lambda wanted, held: bool(wanted & held),
    "not-tags": lambda wanted, held: not wanted <= held,
    "not-tags-any": lambda wanted, held: not wanted & held,
}
