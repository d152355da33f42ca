"""A ladder's games one by one, to choose and split them by their tags, and add up bots' figures."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tuner.core.errors import InputError, unknown
from tuner.core.tally import Tally
from tuner.engine.seatings import Seating, Seatings, game_score
from tuner.stats.pairings import Pair
from tuner.store.bot_stats import all_stats
from tuner.store.games import failure_rows
from tuner.store.runs import Run
from tuner.study.runs.player_stats import StatTotals
from tuner.study.runs.tag_values import (
    MAX_TAG_VALUES,
    Condition,
    check_conditions,
    natural_order,
    range_labels,
)
from tuner.study.tournaments.ladder_pool import Duel, Pool


class LadderGame(NamedTuple):
    """One game between a pair of entrants."""

    place: int
    """Its index in the logged block."""
    seating: Seating
    score: float
    """That of the pair's first player."""
    tags: Mapping[str, str]
    failed: Sequence[int]
    """Which of the pair failed: 0, 1 or both."""


class LadderBlock(NamedTuple):
    """The games of one seed and one pair that pass the conditions."""

    duel: Duel
    seed: int
    games: Sequence[LadderGame]
    is_repeat: bool


class LadderGames:
    """The games of a ladder's pool whose tags pass some conditions."""

    def __init__(
        self, run: Run, pool: Pool, duels: Sequence[Duel], conditions: Sequence[Condition]
    ) -> None:
        """Raises InputError if a condition cannot hold, or would choose games by their results."""
        self._run, self._pool = run, pool
        self._known: dict[str, set[str]] = defaultdict(set)
        self._set_in_play: set[str] = set()
        self.blocks = []
        for block in self._read(duels, pool.seatings):
            if games := [g for g in block.games if all(c.holds(g.tags) for c in conditions)]:
                self.blocks.append(block._replace(games=games))
        check_conditions(conditions, self._known, run.name)
        if tag := next((c.tag for c in conditions if c.tag in self._set_in_play), None):
            raise InputError(
                f"{tag} differs between games of one seed, so play may decide it, and ratings "
                "would then follow from the choice of games. Choose by a fact of the map. If it "
                f"is one, the referee needs {{seed}}. `tuner results {run.name}` lists by any tag."
            )
        if conditions and not self.blocks:
            raise InputError(f"No game of {run.name!r} has {' and '.join(map(str, conditions))}.")

    def tallies(self) -> tuple[dict[Pair, Tally], dict[Pair, Tally]]:
        """Return each pair's tally with its repeats, and without. Any dropped block may belong."""
        size = min(len(block.games) for block in self.blocks)
        played: dict[Pair, Tally] = defaultdict(lambda: Tally(size))
        distinct: dict[Pair, Tally] = defaultdict(lambda: Tally(size))
        for duel, _, games, is_repeat in self.blocks:
            score = round(sum(game.score for game in games) / len(games), 12)
            played[duel.pair].blocks[score, 1 - score] += 1
            played[duel.pair].failures.update(side for game in games for side in game.failed)
            if is_repeat:
                distinct[duel.pair].repeated += 1
            else:
                distinct[duel.pair].blocks[score, 1 - score] += 1
        for pair, whole in self._pool.games.tallies().items():
            if pair in distinct:
                distinct[pair].dropped = whole.dropped
                distinct[pair].repeat_cause = whole.repeat_cause
        return dict(played), dict(distinct)

    def scores(self) -> dict[Pair, list[float]]:
        """Return the scores of each pair's games."""
        scores: dict[Pair, list[float]] = defaultdict(list)
        for block in self.blocks:
            scores[block.duel.pair] += [game.score for game in block.games]
        return scores

    def games_by_run(self) -> Counter[str | None]:
        """Count the games of each other run, and under None the ladder's own."""
        return Counter(block.duel.match for block in self.blocks for _ in block.games)

    def scores_by(self, tag: str) -> dict[str, dict[Pair, list[float]]]:
        """Return the scores of each pair's games, for each value of a tag or each range of them."""
        if not self._known:
            name = self._run.name
            raise InputError(f"No game of {name!r} has a tag, so there is none to split by.")
        if tag not in self._known:
            raise unknown("tag", tag, sorted(self._known), f"in {self._run.name!r}")
        values = ({game.tags[tag] for game in b.games if tag in game.tags} for b in self.blocks)
        labels = range_labels(tag, Counter(value for in_block in values for value in in_block))
        scores: dict[str, dict[Pair, list[float]]] = defaultdict(lambda: defaultdict(list))
        for block in self.blocks:
            for game in block.games:
                if (value := game.tags.get(tag)) is not None:
                    scores[labels.get(value, value)][block.duel.pair].append(game.score)
        if len(scores) > MAX_TAG_VALUES:
            raise InputError(f"{tag} has {len(scores):,} values: a split takes {MAX_TAG_VALUES}.")
        return {value: scores[value] for value in sorted(scores, key=natural_order)}

    def stats(self) -> StatTotals:
        """Add up the bots' figures, by their places among the entrants."""
        blocks = defaultdict(list)
        for block in self.blocks:
            if not block.is_repeat:
                blocks[block.duel.contest.id, block.seed].append(block)
        totals = StatTotals()
        for contest, seed, stats in all_stats(self._run.database, {key[0] for key in blocks}):
            for duel, _, games, _ in blocks.get((contest, seed), ()):
                for game in games:
                    totals.add(seed, [duel.pair[side] for side in game.seating], stats[game.place])
        return totals

    def _read(self, duels: Sequence[Duel], seatings: Seatings) -> Iterator[LadderBlock]:
        database, distinct = self._run.database, self._pool.games.distinct_seeds()
        failed = defaultdict(list)
        for contest, seed, game, player, _ in failure_rows(database, [d.contest.id for d in duels]):
            if player is not None:
                failed[contest, seed, game].append(player)
        for duel, texts in Pool(database, seatings).new_blocks(duels):
            places = duel.games or range(len(seatings))
            for seed, ranks, _, tags in (duel.decode(text) for text in texts if text[1]):
                games = []
                for place, seating, ranked, facts in zip(
                    places, seatings, ranks, tags, strict=True
                ):
                    sides = [*map(duel.sides.index, failed.get((duel.contest.id, seed, place), ()))]
                    score = game_score(seating, ranked, 0)
                    games.append(LadderGame(place, seating, score, dict(facts), sides))
                is_repeat = duel.pair in distinct and seed not in distinct[duel.pair]
                yield LadderBlock(duel, seed, self._compare_tags(games), is_repeat)

    def _compare_tags(self, games: Sequence[LadderGame]) -> list[LadderGame]:
        """Note the tags that differ on one map, and return the games with all their tags.

        A game that a failure cut short may lack some. Were it left out, the failure would be free.
        """
        on_map: dict[int, dict[str, str]] = defaultdict(dict)
        for game in games:
            for tag, value in game.tags.items():
                self._known[tag].add(value)
                if on_map[len(game.seating)].setdefault(tag, value) != value:
                    self._set_in_play.add(tag)
        for game in games:
            if not game.failed:
                self._set_in_play |= on_map[len(game.seating)].keys() - game.tags.keys()
        return [game._replace(tags={**on_map[len(game.seating)], **game.tags}) for game in games]
