import gc
import weakref

import numpy as np

from lifecore.life.compiled import RULES_KEPT
from lifecore.life.kernel.stepper import Stepper
from lifecore.life.kernel.sweep import sweep_code
from lifecore.life.rules.rule import LIFE, life_like


def test_a_rule_s_code_is_unloaded_after_other_rules_but_not_while_a_stepper_has_it():
    sweep_code.cache_clear()
    stepper, code = Stepper(LIFE, lanes=2), weakref.ref(sweep_code(LIFE, 2))
    for count in range(RULES_KEPT):
        sweep_code(life_like({3}, {2, 3}, states=3 + count), 2)
    blinker = np.array([[0], [0b111], [0]], np.uint64)
    turned, _ = stepper.advance(blinker, np.empty_like(blinker), 3, 1)
    assert turned.tolist() == [[0b010]] * 3
    del stepper
    gc.collect()
    assert code() is None
