from collections import Counter
from math import comb

import pytest

from tuner.core.errors import InputError
from tuner.core.tally import Tally
from tuner.study.runs.budget import BlockSizes, parse_duration, whole_blocks
from tuner.study.runs.confirmation import LongerGain, confirm, judge, stage_alpha


def pairs(lost, level, won, dropped=0):
    return Tally(2, Counter({(0, 1): lost, (0.5, 0.5): level, (1, 0): won}), dropped=dropped)


def verdict(tally, stage=0):
    return judge(tally, stage_alpha(stage), has_arms=False)[0]


def test_the_verdict_follows_the_interval():
    # Won minus lost over the root of their sum: 32 / 15.2 = 2.10 deviations, and 26 / 15 = 1.73.
    assert verdict(pairs(100, 200, 132)) == "improved"
    assert verdict(pairs(132, 200, 100)) == "worse"
    assert verdict(pairs(100, 200, 126)) == "not_shown"


@pytest.mark.parametrize("decisive", [30, 37, 50, 64, 101, 230])
def test_the_verdict_agrees_with_the_exact_sign_test(decisive):
    for won in range(decisive // 2, decisive * 3 // 4):
        chance = sum(comb(decisive, more) for more in range(won, decisive + 1)) / 2**decisive
        assert (verdict(pairs(decisive - won, decisive, won)) == "improved") == (chance <= 0.025)


def test_a_later_stage_asks_for_more():
    assert verdict(pairs(100, 200, 132), stage=1) == "not_shown"


@pytest.mark.parametrize(
    ("usual", "longer", "overturns"),
    [
        (pairs(100, 200, 140), pairs(40, 40, 15), True),  # Clearly below 0.
        (pairs(100, 200, 140), pairs(22, 40, 20), False),  # Too few games to tell.
        (pairs(2, 20, 80), pairs(22, 40, 20), True),  # No trace of a large gain.
        (pairs(2, 20, 80), pairs(18, 40, 26), False),  # A smaller gain is still one.
    ],
)
def test_what_overturns_a_gain_at_a_longer_limit(usual, longer, overturns):
    gain, later = (confirm(tally, 0.05, has_arms=False) for tally in (usual, longer))
    assert LongerGain(**vars(later)).overturns(gain) == overturns


def test_dropped_blocks_that_could_overturn_a_verdict_void_it():
    assert verdict(pairs(100, 200, 160, dropped=5)) == "improved"
    found, reason = judge(pairs(100, 200, 160, dropped=40), 0.05, has_arms=False)
    assert found == "not_shown"
    assert "dropped 40 blocks" in reason


@pytest.mark.parametrize("sizes", [BlockSizes(2, 2, 32), BlockSizes(6, 12, 0), BlockSizes(4, 4, 8)])
@pytest.mark.parametrize("blocks", [14, 15, 333, 100_000])
def test_a_split_spends_the_budget_exactly(sizes, blocks):
    search, confirm, pool = sizes.split(blocks * sizes.search, None)
    spent = search * sizes.search + confirm * sizes.confirm
    assert spent + pool * sizes.pool == blocks * sizes.search


def test_rounding_to_blocks_says_so(caplog):
    assert whole_blocks(100, 4) == 25
    assert not caplog.text
    assert whole_blocks(100, 6) == 17
    assert "rounded to 102" in caplog.text


def test_durations():
    assert [parse_duration(text) for text in ("8h", "1h30m", "1.5 M", "2d")] == [
        28800,
        5400,
        90,
        172800,
    ]
    for text in ("8", "0s", "-1h", "h", "1,5h"):
        with pytest.raises(InputError, match="--time"):
            parse_duration(text)
