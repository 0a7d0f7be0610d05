"""The benchmarks and corpus tools use test helpers, so a rename in the tests can break them."""

from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MODULES = sorted(
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for folder in ("benchmarks", "tools/corpus", "tools/fuzz")
    for path in (ROOT / folder).glob("*.py")
)


@pytest.mark.parametrize("module", MODULES)
def test_each_script_can_be_imported(module):
    assert import_module(module).__doc__
