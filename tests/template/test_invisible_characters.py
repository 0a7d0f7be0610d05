"""An error that an invisible character causes names that character."""

import pytest

from stoker.stacks import Stacks
from tests.support.world import source_of

TEMPLATE = """\
heat_template_version: wallaby
parameters:
  names: {type: comma_delimited_list, default: a}
  password: {type: string, hidden: true, default: secret}
resources:
  net:
    type: OS::Neutron::Net
    properties:
      tags: { get_param: names }
"""


def hints(old, new):
    assert old in TEMPLATE
    diagnostics = Stacks().check(source_of(TEMPLATE.replace(old, new)))
    assert diagnostics
    return "\n".join(diagnostic.suggestion or "" for diagnostic in diagnostics)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("{ get_param", "{\xa0get_param", "column 14 has the invisible character U+00A0 (no-break"),
        ("get_param: names", "get_param:\xa0names", "U+00A0"),
        ("names }", "names\u202f}", "U+202F (narrow no-break space)"),
        ("    type: OS", "\xa0\xa0\xa0\xa0type: OS", "no-break space on line 7"),
        ("      tags", "    \xa0\xa0tags", "U+00A0"),
        ("Neutron::Net", "Neutron::Net\u200b", "U+200B (zero width space)"),
        ("  names:", "  names\u2060:", "U+2060 (word joiner)"),
    ],
)
def test_the_character_is_named(old, new, named):
    assert named in hints(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("tags: { get_param: names }", "tags: {a: b}  # a\xa0comment"),
        ("string, hidden: true, default: secret", "number, hidden: true, default: sec\xa0ret"),
    ],
)
def test_comments_and_hidden_values_are_not_examined(old, new):
    assert "U+" not in hints(old, new)
