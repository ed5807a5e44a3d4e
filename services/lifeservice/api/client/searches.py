"""The client's methods for soup searches."""

from lifeservice.api.client.base import BaseClient


class SearchMethods(BaseClient):
    pass
