import fakeredis
import pytest

from lifeservice.errors import Unreachable
from lifeservice.store.server import redact
from lifeservice.store.server_check import check_server


@pytest.mark.parametrize(
    ("info", "words"),
    [
        ({"redis_version": "6.2.14"}, "is Redis 6.2.14"),
        ({"redis_version": "8.0.0", "cluster_enabled": 1}, "cluster"),
    ],
)
def test_a_server_that_cannot_run_the_scripts_is_refused(info, words):
    server = fakeredis.FakeRedis()
    server.label, server.info = "redis://old", lambda: info
    with pytest.raises(Unreachable, match=words):
        check_server(server)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("redis://:secret@host:1/2", "redis://host:1/2"),
        ("rediss://ann:s@c:r/t@host", "rediss://ann@host"),
        ("unix:///run/r.sock?db=1&password=secret", "unix:///run/r.sock?db=1&password=***"),
        ("redis://host:6379", "redis://host:6379"),
    ],
)
def test_urls_are_shown_without_passwords(url, shown):
    assert redact(url) == shown
