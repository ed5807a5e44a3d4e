"""Running a search's soups again in this process, to compare with the tallies in its log."""

from collections.abc import Iterator

from lifecore.search.tally import Tally
from lifeservice.cancellation import check_cancelled
from lifeservice.errors import Failed
from lifeservice.runtime.fold import current_state, fold
from lifeservice.runtime.waiting import OnProgress
from lifeservice.simulations.searches.counting import SoupCounter
from lifeservice.store.records import Head
from lifeservice.store.stores import Stores


def audit(stores: Stores, head: Head, on_progress: OnProgress | None) -> Iterator[tuple[int, str]]:
    """Yield the first version whose tally differs from what its soups give, and how."""
    present, tally = current_state(stores.log, head), Tally()
    counter = SoupCounter(stores.log, head.uid, present, check_cancelled)
    for event, search in fold(head, stores.log.events(head.uid, until=head.version)):
        try:
            for part, _ in counter.in_parts(range(tally.stop, search.tally.stop)):
                tally = tally.then(part)
                if on_progress:
                    on_progress({"done": tally.stop, "total": present.tally.stop, "unit": "soups"})
        except Failed:
            yield event.version, "the patterns are missing or damaged"
            return
        if tally != search.tally:
            yield event.version, _mismatch(search.tally, tally)
            return


def _mismatch(stored: Tally, computed: Tally) -> str:
    for code in sorted(stored.objects | computed.objects):
        if (count := stored.objects.get(code, 0)) != (actual := computed.objects.get(code, 0)):
            return f"{stored.stop} soups are stored with {count} of {code}, but they give {actual}"
    return f"{stored.stop} soups are stored with other samples or lifespans than they give"
