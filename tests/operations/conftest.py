from tests.api.conftest import api, service

__all__ = ["api", "service"]
