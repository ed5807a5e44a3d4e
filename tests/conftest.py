import signal

from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A background job ignores these, and so would every command that the tests start and then signal.
signal.signal(signal.SIGINT, signal.default_int_handler)
for number in (signal.SIGHUP, signal.SIGQUIT):
    signal.signal(number, signal.SIG_DFL)

LONGEST = ("tests/chaos/", "tests/compatibility/", "tests/test_docs.py", "tests/web/")


def pytest_collection_modifyitems(items):
    """Start the longest files first, so that no process is left to finish one alone."""
    items.sort(key=lambda item: not item.nodeid.startswith(LONGEST))
