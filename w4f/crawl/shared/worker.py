"""One of the workers of a shared job."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from threading import Thread

from ..store import Store
from ..store.postgres.connection import Connection
from ..store.postgres.leases import Lease
from ..store.postgres.store import PostgresStore
from .ledger import SharedLedger
from .throttle import SharedThrottle
from .turns import Turns


class JobWorker:
    """Takes a lease on the job, in the caller's transaction. `throttle` and `ledger` make those parts of its run."""

    def __init__(self, store: Store, name: str, seconds: float) -> None:
        assert isinstance(store, PostgresStore)
        self._address = store.connection.address
        self._name = name
        self._seconds = seconds
        self._turns = Turns()
        lease = Lease(store.connection, name, seconds)
        lease.begin()
        self.throttle = partial(SharedThrottle, self._turns)
        self.ledger = partial(SharedLedger, lease, self._turns)

    @contextmanager
    def renewing(self) -> Iterator[None]:
        """Renews the lease and takes turns at the hosts, in a thread and on a connection that nothing holds up."""
        with closing(Connection(self._address)) as connection:
            # A crash of the server ends every lease and turn, so none need wait for the disk.
            connection.execute("SET synchronous_commit = off; SET default_transaction_isolation = 'read committed'")
            lease = Lease(connection, self._name, self._seconds)
            thread = Thread(target=self._turns.serve, args=[lease], name="w4f-lease", daemon=True)
            thread.start()
            try:
                yield
            finally:
                self._turns.stop()
                thread.join()
