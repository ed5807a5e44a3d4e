import itertools

from lifecore.life.engines.thinning import thin


def kept_after(generations, most):
    kept = set()
    for present in generations:
        sizes = dict.fromkeys({*kept, present}, 1)
        kept = thin(sizes, first=0, present=present, most=most, budget=most)
    return sorted(kept)


def test_what_fits_is_kept():
    assert thin({5: 10, 9: 10}, first=0, present=9, most=2, budget=20) == {5, 9}


def test_gaps_widen_with_age():
    kept = kept_after(range(1, 2001), most=32)
    assert len(kept) == 32
    assert kept[-3:] == [1998, 1999, 2000]
    assert all(
        after - before <= (2000 - before) / 2 + 1
        for before, after in itertools.pairwise([0, *kept])
    )


def test_checkpoints_are_closest_on_both_sides_of_the_present():
    kept = thin(dict.fromkeys(range(1, 201), 1), first=0, present=100, most=20, budget=1000)
    assert len(kept) == 20
    assert {99, 100, 101} <= kept


def test_the_present_stays_even_over_the_budget():
    assert thin({1: 5, 2: 50, 3: 5}, first=0, present=2, most=9, budget=20) == {2}


def test_generations_may_be_too_large_for_a_float():
    assert kept_after([1 << 2000 + power for power in range(9)], most=4)[-1] == 1 << 2008
