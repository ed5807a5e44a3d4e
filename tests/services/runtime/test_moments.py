from datetime import UTC, datetime, timedelta

import pytest

from lifecore.errors import BadInput
from lifeservice.runtime.past.moments import parse_moment

NOW = datetime(2026, 3, 1, 12).astimezone()


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("12", 12),
        ("2026-02-01T09:30:00.250Z", datetime(2026, 2, 1, 9, 30, 0, 250_000, UTC)),
        ("2026-02-01 09:30+02:00", datetime(2026, 2, 1, 7, 30, tzinfo=UTC)),
        ("2026-02-01", datetime(2026, 2, 1).astimezone()),
        ("9:30", datetime(2026, 3, 1, 9, 30).astimezone()),
        ("1h30m", NOW - timedelta(minutes=90)),
        ("2 days ago", NOW - timedelta(days=2)),
    ],
)
def test_a_moment_is_a_version_or_a_time(text, moment):
    assert parse_moment(text, NOW) == moment


@pytest.mark.parametrize("text", ["", "-1", "1.5", "25:00", "2026-13-01", "soon", "99999999999d"])
def test_anything_else_is_refused(text):
    with pytest.raises(BadInput, match="Give a version"):
        parse_moment(text, NOW)
