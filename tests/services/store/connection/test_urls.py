import pytest

from lifecore.errors import BadInput
from lifecore.text import redact
from lifeservice.store.connection.urls import connection_pool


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


@pytest.mark.parametrize(
    "url", ["not-a-url", "redis://host/abc", "redis://host/1/2", "redis://h?x=1"]
)
def test_a_malformed_url_is_refused_with_the_form_to_use(url):
    with pytest.raises(BadInput, match="redis://HOST:PORT") as caught:
        connection_pool(url, "client")
    assert redact(caught.value.message) == caught.value.message
