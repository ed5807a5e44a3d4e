"""The client's methods for running the service."""

from pathlib import Path
from typing import BinaryIO

from lifecore.quantities import as_count, as_integer
from lifeservice.api.client.base import BaseClient
from lifeservice.runtime.waiting import OnProgress
from lifeservice.store.records import Json


class OperatingMethods(BaseClient):
    def status(self, *, largest: int = 5) -> Json:
        """Return the service's health and that many of its largest entities. It starts nothing."""
        from lifeservice.api.status import status

        return status(self.settings, as_count(largest, "largest") or 0)

    def metrics(self) -> str:
        """Return the service's metrics, in Prometheus's text format. It starts nothing."""
        from lifeservice.api.metrics import metrics

        return metrics(self.settings)

    def up(self, workers: int | None = None) -> None:
        """Start or resize the private service, and return when its workers are ready."""
        from lifeservice.api.control import up

        up(self._session, as_integer(workers, "workers"))

    def down(self) -> bool:
        """Stop the private service, and return whether it was running."""
        from lifeservice.api.control import down

        self.close()
        return down(self._session)

    def work(self, workers: int | None = None) -> None:
        """Run a command worker and that many step workers, until SIGTERM or SIGINT."""
        from lifeservice.api.control import work

        work(self._session, as_integer(workers, "workers"))

    def backup(self, file: str | Path | BinaryIO) -> Json:
        """Write the whole store as it is now, and return its numbers of `entities` and `events`."""
        from lifeservice.api.backups import save

        return save(lambda: self._session.stores_as_found.log, file)

    def restore(
        self, file: str | Path | BinaryIO, *, on_progress: OnProgress | None = None
    ) -> Json:
        """Bring back a backup, whole or not at all, and return its `entities` and `events`."""
        from lifeservice.api.backups import load

        return load(
            lambda: self._writer.writable_stores().log, file, self._session.notify, on_progress
        )
