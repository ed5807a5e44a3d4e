import threading

import pytest

from lifecore.life.cells.geometry import PLANE, Topology
from lifecore.life.engines.choice import open_engine
from lifecore.life.limits import Limits
from tests.shared.life.engines.unbounded.worlds import soup_board


class Stopped(Exception):
    pass


@pytest.mark.parametrize("call", ["advance", "seek_cycle"])
@pytest.mark.parametrize("topology", [PLANE, Topology(0, 64), Topology(64, 64, wraps=True)])
def test_a_check_that_raises_abandons_the_call(topology, call):
    def check_stop():
        assert threading.current_thread() is threading.main_thread()
        raise Stopped

    engine = open_engine(soup_board(64, topology=topology), Limits(), 2, check_stop)
    with pytest.raises(Stopped):
        getattr(engine, call)(10**9)
