from tests.cli.conftest import cloud, stoker

__all__ = ["cloud", "stoker"]
