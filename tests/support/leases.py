"""Watches the leases in a state on a database server."""

from sqlalchemy import NullPool, create_engine, text

from stoker.store.location import locate
from tests.api.service import eventually


def wait_for_renewal(url):
    """Returns when a runner has extended its lease."""
    engine = create_engine(locate(url).url, poolclass=NullPool)

    def expiry():
        with engine.connect() as connection:
            return connection.scalar(text("SELECT max(expires_at) FROM leases"))

    before = expiry()
    eventually(lambda: expiry() > before)
