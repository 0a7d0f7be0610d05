"""Stack locks on a database server: leases that expire by the database's clock.

Every takeover raises the lease's epoch, and every commit first updates the lease's row at its own
epoch, so a runner that has been replaced can write nothing. The row also counts the commits. If the
reply to a commit is lost, that count shows whether the commit took effect. It also shows when a
failover has lost commits.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from sqlalchemy import Connection, Double, and_, literal_column, select, update

from stoker.model.errors import LeaseLost, StateError
from stoker.store.database import Database
from stoker.store.locks import HeldLock, LockTaken, this_runner
from stoker.store.tables import leases

TERM = 10.0
"""Seconds for which a lease lasts without renewal."""
_RENEW_AFTER, _STOP_SENDING_AFTER = 0.1, 0.8

_NOW = {
    "postgresql": literal_column("date_part('epoch', clock_timestamp())", Double),
    "mariadb": literal_column("UNIX_TIMESTAMP(NOW(6))", Double),
}


def _uptime() -> float:
    """A clock that keeps running while the process is stopped or, on Linux, the machine sleeps."""
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


class Leases:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._now = _NOW[database.backend]
        self._mutex = threading.Lock()
        self._held: set[_Lease] = set()
        self._renewer: threading.Thread | None = None

    @contextmanager
    def acquire(self, name: str) -> Iterator[HeldLock]:
        lease = _Lease(self._database, name)
        try:
            with self._mutex:
                self._held.add(lease)
                if not (self._renewer and self._renewer.is_alive()):
                    self._renewer = threading.Thread(
                        target=self._renew_forever, name="leases", daemon=True
                    )
                    self._renewer.start()
            yield lease
        finally:
            with self._mutex:
                self._held.discard(lease)
            lease.release()

    def runner(self, name: str) -> str | None:
        query = select(leases.c.runner).where(
            leases.c.name == name, leases.c.expires_at > self._now
        )
        runner: str | None = self._database.read(lambda connection: connection.scalar(query))
        return runner

    def _renew_forever(self) -> None:
        """Renew all leases in one transaction, so that waiting stacks cost the database little."""
        while True:
            time.sleep(TERM * _RENEW_AFTER)
            with self._mutex:
                held = {lease.token: lease for lease in self._held}
                if not held:
                    self._renewer = None
                    return
            began = _uptime()
            with suppress(StateError):
                renewed, lost = self._database.write(partial(self._renew, held), retry_seconds=0)
                for token in renewed:
                    held[token].renewed(began)
                for token in lost:
                    held[token].taken_over = True

    def _renew(
        self, held: dict[str, "_Lease"], connection: Connection
    ) -> tuple[set[str], set[str]]:
        """The tokens of the renewed leases, and the tokens of the lost leases."""
        named = leases.c.name.in_([lease.name for lease in held.values()])
        # A released lease has `expires_at` 0, and must not be renewed.
        ours = select(leases.c.token).where(
            named, leases.c.token.in_(held), leases.c.expires_at > 0
        )
        # A row that another transaction has locked must not hold up the rest.
        renewed = set(connection.scalars(ours.with_for_update(skip_locked=True)))
        free = leases.c.name.in_([held[token].name for token in renewed])
        connection.execute(update(leases).where(free).values(expires_at=self._now + TERM))
        skipped = held.keys() - renewed
        return renewed, skipped.difference(connection.scalars(ours) if skipped else ())


class _Lease(HeldLock):
    def __init__(self, database: Database, name: str) -> None:
        self._database = database
        self._now = _NOW[database.backend]
        self.name = name
        self.token = os.urandom(16).hex()
        self.taken_over = False
        self._renewed_at = self._fenced_at = 0.0
        self._fenced_commit = self._confirmed_commit = 0
        self._commits_were_lost = False
        epoch = database.write(self._take)
        # A failover can lose the takeover, and then another runner gets the same epoch.
        self._ours = and_(
            leases.c.name == name, leases.c.epoch == epoch, leases.c.token == self.token
        )
        self._renewal = update(leases).where(self._ours).values(expires_at=self._now + TERM)

    def verify(self) -> None:
        super().verify()
        if self.taken_over:
            raise self._replaced()
        if self._commits_were_lost:
            raise self._lost_commits()
        if _uptime() - self._renewed_at > TERM * _STOP_SENDING_AFTER:
            raise LeaseLost(
                "This run could not renew its hold on the stack in time, so it has stopped.",
                hint="Check the state database, then run the same command again to continue.",
            )

    def fence(self, connection: Connection, commit: int) -> bool:
        # An expired lease may still commit if nobody has taken over, so cloud results are kept.
        super().verify()
        self._fenced_at, self._fenced_commit = _uptime(), commit
        is_next = leases.c.commits.between(self._confirmed_commit, commit - 1)
        if connection.execute(self._renewal.where(is_next).values(commits=commit)).rowcount:
            return True
        if connection.execute(self._renewal.where(leases.c.commits >= commit)).rowcount:
            return False
        self.guard(connection)
        raise self._lost_commits()

    def guard(self, connection: Connection) -> None:
        if not connection.execute(self._renewal).rowcount:
            raise self._replaced()

    def committed(self) -> None:
        self._confirmed_commit = self._fenced_commit
        self.renewed(self._fenced_at)

    def renewed(self, began: float) -> None:
        self._renewed_at = max(self._renewed_at, began)

    def release(self) -> None:
        """If the database cannot be reached, the lease expires by itself."""
        # A new epoch, so that a write still in flight cannot renew the lease.
        end = update(leases).where(self._ours).values(expires_at=0, epoch=leases.c.epoch + 1)
        with suppress(StateError):
            self._database.write(lambda connection: connection.execute(end), retry_seconds=2)

    def _take(self, connection: Connection) -> int:
        self._renewed_at = _uptime()
        vacant = {"epoch": 0, "commits": 0, "expires_at": 0, "token": "", "runner": ""}
        self._database.insert_if_absent(connection, leases, {"name": self.name, **vacant})
        named = leases.c.name == self.name
        # The token is ours if an earlier try took the lease, and its reply was lost.
        free = (leases.c.expires_at <= self._now) | (leases.c.token == self.token)
        take = update(leases).where(named, free)
        take = take.values(epoch=leases.c.epoch + 1, commits=0, expires_at=self._now + TERM)
        taken = connection.execute(take.values(token=self.token, runner=this_runner())).rowcount
        if not taken:
            raise LockTaken(connection.execute(select(leases.c.runner).where(named)).scalar_one())
        # Renewals use SKIP LOCKED and hide their errors, so a server that lacks it must fail here.
        epoch = select(leases.c.epoch).where(named).with_for_update(skip_locked=True)
        return int(connection.execute(epoch).scalar_one())

    def _lost_commits(self) -> LeaseLost:
        self._commits_were_lost = True
        return LeaseLost(
            "The state database has lost this run's latest commits, so the run has stopped.",
            hint="A failover to a standby that lagged does this: make replication synchronous. "
            "Run the same command again, then check the project for objects that the stack "
            "created and does not list.",
        )

    def _replaced(self) -> LeaseLost:
        self.taken_over = True
        return LeaseLost(
            "Another runner has taken the stack over, so this run has stopped.",
            hint="Follow the other run with `stoker events NAME --follow`.",
        )
