from tests.cli.conftest import stoker  # noqa: F401
