"""What was found in a range of soups. Events hold it, so its fields are stored for ever."""

from collections import Counter
from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from pydantic import Field, NonNegativeInt

from lifecore.decider import Frozen

SAMPLES = 3
LONGEST = 10


class Lifespan(NamedTuple):
    generations: int
    soup: int


class Tally(Frozen, frozen=True):
    """The soups numbered from `first` up to `stop`, which is not included.

    Merging keeps sums and extremes, so a tally does not depend on how its range was cut up.
    """

    first: NonNegativeInt = 0
    stop: NonNegativeInt = 0
    objects: dict[str, int] = Field(default_factory=dict)
    samples: dict[str, tuple[int, ...]] = Field(default_factory=dict)
    """The first few soups that hold each object."""
    longest: tuple[Lifespan, ...] = ()
    names: dict[int, str] = Field(default_factory=dict, exclude_if=lambda names: not names)
    """In a search of given patterns, the names of those that it mentions."""

    def then(self, later: "Tally") -> "Tally":
        """Return the tally of both. The later one must begin where this one stops."""
        if later.first != self.stop:
            raise ValueError(f"A tally from {later.first} cannot follow one up to {self.stop}.")
        samples = self.samples | {
            code: (*self.samples.get(code, ()), *soups)[:SAMPLES]
            for code, soups in later.samples.items()
        }
        longest = sorted(self.longest + later.longest, key=lambda each: (-each[0], each[1]))
        return Tally.model_construct(
            first=self.first,
            stop=later.stop,
            objects=dict(Counter(self.objects) + Counter(later.objects)),
            samples=samples,
            longest=tuple(longest[:LONGEST]),
        ).named(self.names | later.names)

    def news_for(self, earlier: "Tally") -> "Tally":
        """Return this tally without the samples and lifespans that merging would drop."""
        merged = earlier.then(self)
        samples = {
            code: new
            for code in self.samples
            if (new := merged.samples[code][len(earlier.samples.get(code, ())) :])
        }
        longest = tuple(each for each in merged.longest if each.soup >= self.first)
        return self.model_copy(update={"samples": samples, "longest": longest}).named(self.names)

    def mentioned(self) -> set[int]:
        """Return the soups that are a sample or among the longest-lived."""
        return {each.soup for each in self.longest}.union(*self.samples.values())

    def named(self, names: dict[int, str]) -> "Tally":
        """Return the tally with those of the names that it mentions."""
        kept = {soup: names[soup] for soup in sorted(self.mentioned())} if names else {}
        return self.model_copy(update={"names": kept})


def merged(start: int, tallies: Iterable[Tally]) -> Tally:
    """Return the tally of consecutive ranges from soup `start` on."""
    return reduce(Tally.then, tallies, Tally(first=start, stop=start))
