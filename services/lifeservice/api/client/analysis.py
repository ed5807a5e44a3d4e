"""The client's methods for analysing patterns."""

from lifeservice.api.client.base import BaseClient


class AnalysisMethods(BaseClient):
    pass
