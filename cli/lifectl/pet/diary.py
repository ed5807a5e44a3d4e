"""A pet's diary as text: its entries, and a chart of its needs."""

from datetime import datetime
from itertools import groupby, pairwise

from lifecore.pet.forecast import NEEDS
from lifectl.common.output import Json
from lifectl.common.terminal import printable
from lifectl.pet import times

_BARS = "▁▂▃▄▅▆▇█"
_CHART_COLUMNS = 64


def diary_text(diary: Json) -> str:
    sections = []
    for generation, entries in groupby(diary["entries"], lambda entry: entry["generation"]):
        title = [f"Generation {generation}"] if diary["generation"] > 1 else []
        sections.append("\n".join([*title, *(_line(diary, entry) for entry in entries)]))
    return "\n\n".join([*sections, _chart(diary)])


def _line(diary: Json, entry: Json) -> str:
    when = f"age {entry['age']:<5,}"
    if diary["turn_seconds"]:
        form = "%a %d %b %H:%M" + ":%S" * (diary["turn_seconds"] < 60)
        when = datetime.fromisoformat(entry["time"]).astimezone().strftime(form)
    return f"{when}  {entry['text']}"


def _chart(diary: Json) -> str:
    """Return a sparkline for each need. A column shows the worst of its turns.

    Importing the charting library would double the time of the command.
    """
    samples = diary["needs"]
    columns = min(len(samples), _CHART_COLUMNS)
    edges = [len(samples) * column // columns for column in range(columns + 1)]
    age = times.age(diary | {"age": samples[-1]["turn"]})
    lines = [f"Needs from the egg to {age} (a full bar is fatal)"]
    for need in NEEDS:
        peaks = (
            max(sample[need] for sample in samples[start:end]) for start, end in pairwise(edges)
        )
        bars = (_BARS[peak * (len(_BARS) - 1) // diary["max_need"]] for peak in peaks)
        lines.append(f"{need:8}{''.join(bars)}")
    return printable("\n".join(lines))
