"""Running a search's soups or patterns in this process, a tenth of a second at a time."""

from collections.abc import Iterator
from functools import lru_cache, partial
from time import monotonic

from lifecore.errors import BadInput
from lifecore.life.analysis import search as engine
from lifecore.life.cells.geometry import PLANE
from lifecore.life.rules.rule import Rule
from lifecore.life.rules.text import parse_rule
from lifecore.life.stopping import CheckStop
from lifecore.search.facts import Definition, Soups
from lifecore.search.tally import LONGEST, SAMPLES, Lifespan, Tally
from lifeservice.rule_files import RuleFiles
from lifeservice.simulations.searches.patterns import stored_page
from lifeservice.store.log import Log

_PART_SECONDS = 0.1


def searchable_rule(rule: str | Rule) -> Rule:
    """Return the rule, or refuse one that a search cannot run."""
    if isinstance(rule, str):
        rule, grid = parse_rule(rule, RuleFiles())
        if grid not in (None, PLANE):
            raise BadInput("A search runs on the plane. Leave the rule's suffix out.")
    engine.check_searchable(rule, "C1")
    return rule


def soup_symmetry(symmetry: object, rule: Rule) -> str:
    """Return a symmetry's canonical name, or refuse one that is unknown or that the rule lacks."""
    engine.check_searchable(rule, name := "C1" if symmetry is None else str(symmetry))
    return name


class SoupCounter:
    """Counts the objects in one search's soups."""

    def __init__(self, log: Log, uid: str, search: Definition, check_stop: CheckStop) -> None:
        self._rule, self._source = parse_rule(search.rule)[0], search.source
        self._check_stop = check_stop
        self._page = lru_cache(maxsize=1)(partial(stored_page, log, uid))
        self._size = 0

    def in_parts(self, soups: range, rate: float = 0) -> Iterator[tuple[Tally, float]]:
        """Yield the tally of each part of the range, and the seconds that it took.

        `rate` is a first guess at the soups a second.
        """
        self._size = self._size or max(int(rate * _PART_SECONDS), 1)
        while soups:
            self._check_stop()
            started, part = monotonic(), soups[: self._size]
            tally = self._count(part)
            seconds = monotonic() - started
            if len(part) == self._size or seconds > _PART_SECONDS:
                fitting = int(len(part) * _PART_SECONDS / max(seconds, 1e-6))
                self._size = max(min(fitting, 4 * len(part)), 1)
            yield tally, seconds
            soups = soups[len(part) :]

    def _count(self, soups: range) -> Tally:
        source, names = self._source, {}
        if isinstance(source, Soups):
            found = engine.tally_soups(
                self._rule, source.symmetry, source.root, soups, self._check_stop
            )
        else:
            size = source.page_size
            patterns = {index: self._page(index // size)[index % size] for index in soups}
            names = {index: name for index, (name, _) in patterns.items()}
            numbered = [(index, cells) for index, (_, cells) in patterns.items()]
            found = engine.tally_patterns(self._rule, numbered, self._check_stop)
        return Tally(
            first=soups.start,
            stop=soups.stop,
            objects=found.objects,
            samples={code: tuple(each[:SAMPLES]) for code, each in found.samples.items()},
            longest=tuple(Lifespan(*each) for each in found.longest[:LONGEST]),
        ).named(names)
