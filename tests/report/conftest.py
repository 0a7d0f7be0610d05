from tests.cli.conftest import cloud, stoker
from tests.report.browser import browser, show

__all__ = ["browser", "cloud", "show", "stoker"]
