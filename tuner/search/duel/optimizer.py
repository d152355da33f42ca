"""The duel method's steps: probe around a centre, fit a surface, move to its top and resize."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tuner.core.params import Value, Values
from tuner.core.tally import Tally
from tuner.search.duel.axes import Evidence, infer_axes
from tuner.search.duel.checks import Checks
from tuner.search.duel.joint_fit import JointFit
from tuner.search.duel.region import Region
from tuner.search.duel.running_fit import RunningFit
from tuner.search.duel.settings import SETTINGS, Settings
from tuner.search.duel.signs import balanced_signs
from tuner.search.duel.surface import Findings, Fit, Surface
from tuner.search.interface import Pairing
from tuner.search.observations import observations_of
from tuner.search.posterior import one_thread
from tuner.search.unit_space import Array, Points, UnitSpace

ASCENTS = 60
"""The most steps taken on the surface to find its top."""
MAX_ELO = 1200.0


class DuelOptimizer:
    """Holds the centre, the widths and the fitted surface, and updates them after each round."""

    def __init__(
        self,
        unit_space: UnitSpace,
        start: Values,
        defaults: Values,
        against_field: bool = False,
        settings: Settings = SETTINGS,
    ) -> None:
        self._unit_space, self._settings = unit_space, settings
        self._start = unit_space.legal(start)
        axes, origin = len(unit_space.numbers), unit_space.encode([self._start])
        crowding = min(1, settings.few_axes / max(1, axes))
        self._shift = settings.shift * crowding**0.25
        self._region = Region(
            centre=origin,
            widths=np.full(axes, settings.first_width * crowding**0.5),
            scales=np.ones(axes),
            start=origin,
            defaults=unit_space.encode([defaults]),
            sizes=tuple(len(param.choices) for param in unit_space.choices),
            settings=settings,
        )
        self.fits_interactions = self._region.fits_interactions
        self._checks = Checks.none(axes, settings)
        findings = Findings(Evidence.none(axes), *self._region.choice_prior(), level=0.0)
        self._fit: Fit = (
            JointFit(findings, observations_of(unit_space, []), against_field, np.zeros(0))
            if self.fits_interactions
            else RunningFit.before_games(findings)
        )
        self._games, self._knows_level = 0.0, False
        sizes = unit_space.value_sizes([self._start, defaults])
        self.narrow(np.where(sizes < settings.tiny_value, settings.range_per_value * sizes, 1))

    @property
    def axes(self) -> int:
        """How many numbers are tuned."""
        return len(self._region.widths)

    @property
    def intransitivity(self) -> float:
        """The chance that duels mislead about strength against the reference."""
        return float(self._fit.findings.intransitivity)

    @property
    def start_sizes(self) -> Array:
        """The size of each start value, or its distance from the nearer end if that is less.

        It is a share of the range, as far as that counts, and negative in the range's upper half.
        """
        place = self._region.start.numbers[0]
        room = np.minimum(place, 1 - place)
        sizes = np.minimum(self._unit_space.value_sizes([self._start]), np.where(room, room, 1))
        return np.asarray(np.copysign(sizes / self._region.scales, 0.5 - place))

    def needs_checks(self, plays_duels: bool = True) -> bool:
        """Return whether the probes' strength needs checks. Games against a reference show it."""
        fewest = 2 if plays_duels else self._settings.many_axes
        return self.axes >= fewest and self._settings.check_share > 0

    def probes(self, rng: np.random.Generator, signs: Array) -> list[dict[str, Value]]:
        """Return two sets of values for each row of signs, on opposite sides of the centre."""
        region, settings, (pairs, axes) = self._region, self._settings, signs.shape
        signs = np.repeat(signs, 2, axis=0)
        signs[1::2] *= -1
        shifts = np.repeat(self._shift * balanced_signs(rng, pairs, axes), 2, axis=0)
        shifts *= np.repeat(rng.random((pairs, axes)) < settings.shifted_share, 2, axis=0)
        moves = (signs + shifts) * region.widths
        # Without this noise an integer's central value would never play.
        moves += self._steps() * rng.uniform(-0.5, 0.5, signs.shape)
        noise = settings.choice_exploration * rng.standard_normal((2 * pairs, sum(region.sizes)))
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
        region, settings, steps = self._region, self._settings, self._steps()
        least = steps * np.sqrt(region.usual_curvature / settings.step_loss)
        self._region = region = replace(
            region,
            widths=self._legal_widths(region.widths * factors),
            scales=np.maximum(region.scales * factors, least.clip(settings.min_width)),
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
        region, last, settings = self._region, self._surface, self._settings
        with one_thread():
            self._fit = self._fit.after(new_round, region, last)
            evidence = self._fit.findings.evidence
            axes = infer_axes(region, self._steps(), evidence, self._checks, last.axes.shares)
            self._surface = Surface.of(region, axes, self._fit)
            self._region = replace(region, centre=self._top())
        widest = region.widths * settings.grow
        widths = self._wanted_widths(progress).clip(region.widths / settings.shrink, widest)
        if new_round.games.sum() >= settings.min_games_to_widen and new_round.all_alike():
            # There is nothing to see from here, and no reason to move.
            self._region, widths = region, np.minimum(widest, settings.max_width)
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
        reach = np.maximum(region.widths, self._steps())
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
        settings, h = self._settings, self._surface.axes.curvatures
        excess = self._checks.excess(h)
        curvatures = self._surface.axes.typical_curvatures * excess
        fade = settings.loss_at_end**progress
        fade *= min(1, settings.sharpen_from_games / self._games) ** settings.sharpen
        is_careful = len(curvatures) >= settings.many_axes and self.fits_interactions
        widest = fade**0.5 * (settings.careful_width if is_careful else settings.max_width)
        order = np.argsort(curvatures)
        means = excess * h[order]
        most, rates = widest**2 * means, means / curvatures[order]
        # With the k least sensitive at their widest, the rest share what is left.
        shared = (settings.probe_loss - (np.cumsum(most) - most)) / np.cumsum(rates[::-1])[::-1]
        # An axis's curvature is mostly that of crossing a ridge. Its slope takes wider probes.
        ridge = max(1, self._fit.findings.pair_factor / settings.ridge_from_factor)
        loss = min(fade * ridge**settings.ridge_power * settings.axis_loss, shared.max(initial=0))
        return np.asarray(np.minimum(np.sqrt(loss / curvatures), widest))

    def _steps(self) -> Array:
        return self._unit_space.steps(self._region.centre.numbers[0])

    def _legal_widths(self, widths: Array) -> Array:
        least = (self._settings.min_step_width * self._steps()).clip(self._settings.min_width)
        return np.maximum(widths, least)
