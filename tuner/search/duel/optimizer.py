"""The duel method's steps: probe around a centre, fit a surface, move to its top and resize."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tuner.core.params import Value, Values
from tuner.core.tally import Tally
from tuner.search.duel.axes import infer_axes
from tuner.search.duel.checks import Checks
from tuner.search.duel.joint_fit import JointFit
from tuner.search.duel.region import FEW_AXES, Region, usual_curvature
from tuner.search.duel.running_fit import RunningFit
from tuner.search.duel.signs import balanced_signs
from tuner.search.duel.surface import Fit, Surface, prior_findings
from tuner.search.interface import Pairing
from tuner.search.observations import observations_of
from tuner.search.posterior import one_thread
from tuner.search.unit_space import Array, Points, UnitSpace

MAX_JOINT_PARAMS = 40
"""The most parameters whose interactions are fitted."""
MANY_AXES = 13
"""From so many numbers up, each shows too little of its own curvature to keep its probes safe."""
FIRST_WIDTH = 0.12
"""The first probes' distance from the start. It is less with more than `FEW_AXES` numbers."""
MIN_WIDTH, MAX_WIDTH = 1e-4, 0.3
CAREFUL_WIDTH = 0.13
"""The greatest width from `MANY_AXES` numbers up, as long as interactions are fitted.

A real bot's number that looks inert often lies on a plateau between cliffs. With more numbers
still, each shows so little that it needs `MAX_WIDTH`.
"""
MIN_STEP_WIDTH = 0.4
"""The least width of an integer, in steps between its values."""
STEP_LOSS = 25.0
"""The most Elo that an integer's single step is expected to lose, before any game."""
SHIFT = 0.33
"""How far a duel's midpoint lies from the centre, in widths. Without it no curvature shows.

It is less with more than `FEW_AXES` numbers, where it shows less and adds more noise.
"""
GROW, SHRINK = 1.3, 1.5
"""The most that a width changes in a round."""
AXIS_LOSS, PROBE_LOSS = 12.0, 210.0
"""The Elo that a probe may lose along one axis, and along all. Wider probes show more, but blur."""
RIDGE_FROM_FACTOR, RIDGE_POWER = 2.0, 0.5
"""Pair terms with over so many times their usual variance raise an axis's loss, by this power.

They show a ridge. An axis's curvature is then mostly that of crossing it, which probes avoid.
"""
SHARPEN_FROM_GAMES, SHARPEN = 2000, 0.2
"""After so many games, the allowed loss falls as this power of the games played."""
LOSS_AT_END = 0.3
"""The share of the allowed loss that is left at the end of a stage."""
CHOICE_EXPLORATION = 2.0
"""The noise with which choices are drawn, in posterior standard deviations."""
MIN_GAMES_TO_WIDEN, WIDEN = 20, 1.3
"""The games that a round needs before identical results widen the probes, and by how much."""
ASCENTS = 60
"""The most steps taken on the surface to find its top."""
REACH = 1.0
"""The longest move along an axis, as a multiple of the probes' distance."""
MAX_ELO = 1200.0


class DuelOptimizer:
    """Holds the centre, the widths and the fitted surface, and updates them after each round."""

    def __init__(
        self, unit_space: UnitSpace, start: Values, defaults: Values, against_field: bool = False
    ) -> None:
        self._unit_space = unit_space
        self._start = unit_space.legal(start)
        axes, origin = len(unit_space.numbers), unit_space.encode([self._start])
        self.fits_interactions = axes + len(unit_space.choices) <= MAX_JOINT_PARAMS
        self._region = Region(
            centre=origin,
            widths=np.full(axes, FIRST_WIDTH * min(1, FEW_AXES / max(1, axes)) ** 0.5),
            scales=np.ones(axes),
            start=origin,
            defaults=unit_space.encode([defaults]),
            sizes=tuple(len(param.choices) for param in unit_space.choices),
            allows_long_moves=self.fits_interactions,
        )
        self._checks = Checks.none(axes)
        findings = prior_findings(self._region)
        self._fit: Fit = (
            JointFit(findings, observations_of(unit_space, []), against_field, np.zeros(0))
            if self.fits_interactions
            else RunningFit.before_games(findings)
        )
        self._games, self._knows_level = 0.0, False
        self.narrow(np.ones(axes))

    @property
    def axes(self) -> int:
        """How many numbers are tuned."""
        return len(self._region.widths)

    @property
    def intransitivity(self) -> float:
        """The chance that duels mislead about strength against the reference."""
        return float(self._fit.findings.intransitivity)

    @property
    def room(self) -> Array:
        """Each number's way from the centre to the nearer end of its range, in widths.

        It is negative where that is the lower end.
        """
        centre = self._region.centre.numbers[0]
        return np.asarray((centre.round() - centre) / self._region.widths)

    def needs_checks(self, plays_duels: bool = True) -> bool:
        """Return whether the probes' strength needs checks. Games against a reference show it."""
        return self.axes >= (2 if plays_duels else MANY_AXES)

    def probes(self, rng: np.random.Generator, signs: Array) -> list[dict[str, Value]]:
        """Return two sets of values for each row of signs, on opposite sides of the centre."""
        region, (pairs, axes) = self._region, signs.shape
        signs = np.repeat(signs, 2, axis=0)
        signs[1::2] *= -1
        shift = SHIFT * (FEW_AXES / max(FEW_AXES, axes)) ** 0.25
        shifts = np.repeat(shift * balanced_signs(rng, pairs, axes), 2, axis=0)
        shifts *= np.repeat(rng.random((pairs, axes)) < 0.7, 2, axis=0)
        with one_thread():
            moves = self._surface.along_ridges(signs + shifts) * region.widths
        # Without this noise an integer's central value would never play.
        moves += self._steps() * rng.uniform(-0.5, 0.5, signs.shape)
        noise = CHOICE_EXPLORATION * rng.standard_normal((2 * pairs, sum(region.sizes)))
        points = Points(region.centre.numbers + moves, self._surface.best_choices(noise))
        return self._unit_space.decode(points, region.widths)

    def check_probes(self, rng: np.random.Generator, count: int) -> list[dict[str, Value]]:
        """Return values that lie a width from the centre along every axis, with its choices."""
        return self.moved(balanced_signs(rng, count, self.axes))

    def moved(self, moves: Array) -> list[dict[str, Value]]:
        """Return the centre's values with its numbers moved by each row, in widths."""
        region = self._region
        numbers = region.centre.numbers + moves * region.widths
        choices = np.repeat(region.centre.choices, len(moves), axis=0)
        return self._unit_space.decode(Points(numbers, choices), region.widths)

    def narrow(self, factors: Array) -> None:
        """Before any round is learnt, treat each number's range as this share of what it was."""
        region, steps = self._region, self._steps()
        least = np.maximum(MIN_WIDTH, steps * np.sqrt(usual_curvature(len(steps)) / STEP_LOSS))
        self._region = region = replace(
            region,
            widths=self._legal_widths(region.widths * factors),
            scales=np.maximum(region.scales * factors, least),
        )
        axes = infer_axes(region, steps, self._fit.findings.evidence, self._checks, None)
        self._surface = Surface(region, axes, self._fit.findings)

    def learn(self, contests: Sequence[tuple[Pairing, Tally]], progress: float) -> None:
        """Refit with a round's results, move and resize. `progress` is the stage's spent share."""
        checks = [contest for contest in contests if "check" in contest[0].memo]
        probes = [contest for contest in contests if "check" not in contest[0].memo]
        self._checks = self._checks.after(self._unit_space, checks)
        new_round = observations_of(self._unit_space, probes)
        if not len(new_round.games):
            return
        self._games += new_round.games.sum()
        self._knows_level |= not new_round.is_duel.all()
        region, last = self._region, self._surface
        with one_thread():
            self._fit = self._fit.after(new_round, region, last)
            evidence = self._fit.findings.evidence
            axes = infer_axes(region, self._steps(), evidence, self._checks, last.axes.shares)
            self._surface = Surface.of(region, axes, self._fit)
            self._region = replace(region, centre=self._top())
        widths = self._wanted_widths(progress).clip(region.widths / SHRINK, region.widths * GROW)
        if new_round.games.sum() >= MIN_GAMES_TO_WIDEN and new_round.all_alike():
            # There is nothing to see from here, and no reason to move.
            self._region, widths = region, np.minimum(region.widths * WIDEN, MAX_WIDTH)
        self._region = replace(self._region, widths=self._legal_widths(widths))

    def best(self) -> dict[str, Value]:
        """Return the model's optimum in legal values, or the start before any game."""
        if not self._games:
            return dict(self._start)
        return self._unit_space.decode(self._region.centre, self._region.widths)[0]

    def elo(self, rows: Sequence[Values], over: Values | None = None) -> list[float]:
        """Return the model's Elo for each row, above `over` or else above the reference."""
        with one_thread():
            elo = self._surface.elo(self._unit_space.encode(rows))
            if over is not None:
                elo -= self._surface.elo(self._unit_space.encode([over]))
            elif not self._knows_level:
                elo -= self._surface.elo(self._region.defaults)
        return elo.clip(-MAX_ELO, MAX_ELO).round(3).tolist()

    def _top(self) -> Points:
        """Return the surface's best point within the probed region, by projected ascent."""
        surface, region = self._surface, self._region
        centre, move = region.centre.numbers[0], np.zeros(len(region.widths))
        lengths = 1.0
        if surface.ridges is not None:
            lengths = np.linalg.norm(surface.along_ridges(np.eye(len(centre))), axis=0)
        reach = np.maximum(REACH * lengths * region.widths, self._steps())
        freedom = surface.axes.curvatures**-0.5
        for _ in range(ASCENTS if surface.ridges or self._unit_space.constraints else 1):
            wanted = (move + surface.ascent(move)).clip(-reach, reach)
            move, before = self._unit_space.inside(centre + wanted, freedom) - centre, move
            if np.all(np.abs(move - before) <= 1e-3 * reach):
                break
        choices = surface.best_choices(np.zeros((1, sum(region.sizes))))
        return Points((centre + move)[None], choices)

    def _wanted_widths(self, progress: float) -> Array:
        """Return widths at which all numbers lose alike, except those that hardly can."""
        h = self._surface.axes.curvatures
        excess = self._checks.excess(h)
        curvatures = self._surface.axes.typical_curvatures * excess
        fade = LOSS_AT_END**progress * min(1, SHARPEN_FROM_GAMES / self._games) ** SHARPEN
        is_careful = len(curvatures) >= MANY_AXES and self.fits_interactions
        widest = fade**0.5 * (CAREFUL_WIDTH if is_careful else MAX_WIDTH)
        order = np.argsort(curvatures)
        means = excess * h[order]
        most, rates = widest**2 * means, means / curvatures[order]
        # With the k least sensitive at their widest, the rest share what is left.
        shared = (PROBE_LOSS - (np.cumsum(most) - most)) / np.cumsum(rates[::-1])[::-1]
        ridge = max(1, self._fit.findings.pair_factor / RIDGE_FROM_FACTOR) ** RIDGE_POWER
        loss = min(fade * ridge * AXIS_LOSS, shared.max(initial=0))
        return np.asarray(np.minimum(np.sqrt(loss / curvatures), widest))

    def _steps(self) -> Array:
        return self._unit_space.steps(self._region.centre.numbers[0])

    def _legal_widths(self, widths: Array) -> Array:
        return np.maximum(widths, np.maximum(MIN_WIDTH, MIN_STEP_WIDTH * self._steps()))
