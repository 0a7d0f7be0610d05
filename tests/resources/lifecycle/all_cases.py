"""Collects the cases in cases/."""

import os
from importlib import import_module
from pathlib import Path

THOROUGH = bool(os.environ.get("STOKER_TEST_THOROUGH"))
"""Also run the checks that are left out for speed, such as losing create replies on the lab."""

MODULES = sorted(file.stem for file in Path(__file__).with_name("cases").glob("*.py"))
CASES = {
    f"{module}: {case.name}": case
    for module in MODULES
    for case in import_module(f"tests.resources.lifecycle.cases.{module}").CASES
}
