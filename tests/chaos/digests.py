"""A projection in which any record that is skipped, repeated or out of order shows.

A rebuild would wipe out such evidence. So it reads only kinds that the traffic never renames or
deletes, and the traffic never asks to rebuild it.
"""

import os
from pathlib import Path

from lifeservice import Projection
from tests.support.counter import WITH_COUNTER


def digest(document, record):
    return ((document or 0) * 1_000_003 + record["position"]) % (2**61 - 1)


DIGESTS = Projection(lambda record: record["name"], digest, kinds=["pet", "world"])
WITH_PLUG_INS = os.pathsep.join([WITH_COUNTER, str(Path(__file__).with_name("plugins"))])
