"""The client that the command line, the HTTP API and Python programs share."""

from lifeservice.api.client.analysis import AnalysisMethods
from lifeservice.api.client.entities import EntityMethods
from lifeservice.api.client.feed import FeedMethods
from lifeservice.api.client.operating import OperatingMethods
from lifeservice.api.client.pets import PetMethods
from lifeservice.api.client.searches import SearchMethods
from lifeservice.api.client.worlds import WorldMethods


class Client(
    EntityMethods,
    FeedMethods,
    PetMethods,
    AnalysisMethods,
    WorldMethods,
    SearchMethods,
    OperatingMethods,
):
    """A client of one store. It connects at its first call, and threads may share it.

    With no URL it starts the private service. Modules that need a decider or NumPy are imported
    where they are used: sending a command needs neither, and must start quickly.
    """
