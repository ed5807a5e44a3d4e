"""The client's methods for analysing worlds."""

from lifecore.quantities import as_count
from lifeservice.api.client.worlds import WorldMethods
from lifeservice.store.records import Json


class AnalysisMethods(WorldMethods):
    def identify(
        self, name: str, generation: int | None = None, *, generations: int | None = None
    ) -> Json:
        """Say what a world is, now or at a generation, trying so many `generations` more."""
        return self.pattern(name, generation).identify(as_count(generations, "generations"))

    def census(
        self, name: str, generation: int | None = None, *, generations: int | None = None
    ) -> Json:
        """Count the objects that a world will leave. The world itself is not stepped."""
        return self.pattern(name, generation).census(as_count(generations, "generations"))
