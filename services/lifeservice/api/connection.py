"""The one place that connects: to the given servers, or else to the private service."""

from contextlib import suppress
from dataclasses import replace

from redis.exceptions import ConnectionError, TimeoutError

from lifecore.errors import BadInput
from lifeservice.errors import Unreachable
from lifeservice.local.service import LocalService
from lifeservice.settings import Settings, required_replicas
from lifeservice.store import keys
from lifeservice.store.connection.checks import check_server, check_version
from lifeservice.store.connection.urls import is_sentinel
from lifeservice.store.stores import Notify, Stores

CLIENT_RETRY_SECONDS = 10


def connect(settings: Settings, notify: Notify, role: str = "client") -> Stores:
    """Return stores that have answered, starting the private service if that is where they are."""
    if settings.url:
        stores = Stores.at(settings.url, settings.scratch_url, role)
        stores, revive = _checked(stores, is_sentinel(settings.url), notify), None
    elif required_replicas():
        raise BadInput(
            "LIFECTL_REPLICAS is set, and the private service has no replicas. "
            "Unset it, or give the --url of a server that has some."
        )
    else:
        service = LocalService(settings.home, notify)
        service.start()
        stores, revive = Stores.at(*service.urls, role), service.revive
    for server in (stores.log.redis, stores.scratch):
        server.retry_seconds, server.revive = CLIENT_RETRY_SECONDS, revive
    return stores


def _checked(stores: Stores, has_sentinels: bool, notify: Notify) -> Stores:
    log_server = stores.log.redis
    log_server.retry_seconds = 0.2  # A wrong URL is reported at once.
    if has_sentinels:
        log_server.locate()
        log_server.retry_seconds = CLIENT_RETRY_SECONDS  # The URL is right, so await a failover.
    try:
        findings = check_server(log_server)
    except Unreachable as error:
        if getattr(error.__cause__, "status_code", None) != "BUSY":
            raise
        log_server.retry_seconds = CLIENT_RETRY_SECONDS  # It answers, so await its long script.
        findings = check_server(log_server)
    if findings.warning and (findings.is_complete or _is_first_notice(stores)):
        notify(f"Warning: {findings.warning}")
    if stores.scratch.label != log_server.label:
        try:
            check_version(stores.scratch)
        except Unreachable as error:
            # The log can be read and written while the scratch server is away.
            if not isinstance(error.__cause__, ConnectionError | TimeoutError):
                raise
    return replace(stores, write_refusal=findings.write_refusal)


def _is_first_notice(stores: Stores) -> bool:
    """Whether no client has been told yet. Nobody can mend hidden settings, so once is enough."""
    with suppress(Unreachable):
        return bool(stores.log.redis.set(keys.UNCHECKED, 1, nx=True))
    return True
