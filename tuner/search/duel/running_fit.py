"""The fit for many parameters: running sums for each, whose cost grows only with their number."""

from dataclasses import dataclass

import numpy as np

from tuner.search.duel.axes import Evidence
from tuner.search.duel.region import Region
from tuner.search.duel.surface import Findings, Surface
from tuner.search.observations import Observations
from tuner.search.unit_space import Array


@dataclass(frozen=True)
class RunningFit:
    """Regresses what the last surface missed on each parameter alone, and keeps only the sums.

    The parameters' signs are uncorrelated, so the others' errors act as noise at worst.
    """

    findings: Findings
    sums: Evidence
    choice_sums: Array
    """Each choice's precision and pull, in two rows."""
    games: float = 0.0
    misfit: float = 0.0
    """The variance of a contest's Elo beyond that of its games' luck."""

    @classmethod
    def before_games(cls, findings: Findings) -> "RunningFit":
        return cls(findings, findings.evidence, np.zeros((2, len(findings.offsets))))

    def after(self, new_round: Observations, region: Region, last: Surface) -> "RunningFit":
        settings, is_duel = region.settings, new_round.is_duel
        leads = last.elo(new_round.first) - is_duel * last.elo(new_round.second)
        leads += (1 - is_duel) * _surprise(new_round, leads)
        measured, variance = new_round.linearised(leads)
        misses = measured - leads
        excess = np.average(misses**2 - variance, weights=variance**-2)
        misfit = excess + settings.misfit_memory * (self.misfit - excess) if self.games else excess
        weights = 1 / (variance + max(0, misfit))

        powers, marks = last.region.differences(new_round)
        level = last.findings.level
        if not is_duel.all():  # The round's own mean stands for the level, which is not known.
            share = weights * (1 - is_duel) / (weights @ (1 - is_duel))
            level += float(share @ (measured - last.elo(new_round.first)))
            for rows in (powers, marks, misses):
                rows[is_duel == 0] -= np.tensordot(share, rows, 1)
        weighted = powers.transpose(1, 2, 0) * weights
        precision = weighted @ powers.transpose(1, 0, 2)
        pull = weighted @ misses + np.einsum("aij,aj->ai", precision, last.axes.terms)
        choice_precision = weights @ marks**2
        choice_pull = (weights * misses) @ marks + choice_precision * last.findings.offsets

        games = self.games + new_round.games.sum()
        kept = (self.games / games) ** settings.forgetting
        move = (region.centre.numbers - last.region.centre.numbers)[0]
        sums = _moved(kept * self.sums.precision + precision, kept * self.sums.pull + pull, move)
        choice_sums = kept * self.choice_sums + [choice_precision, choice_pull]
        level += np.sum(last.region.powers(region.centre)[0] * last.axes.terms)
        return RunningFit(
            _findings(region, sums, choice_sums, level), sums, choice_sums, games, misfit
        )

    def curvature_deviations(self, moves: Array) -> Array:
        return np.zeros(len(moves))


def _surprise(new_round: Observations, leads: Array) -> float:
    """Return by how much the round's games against the reference beat their expected mean Elo."""
    games = new_round.games * (1 - new_round.is_duel)
    return new_round.elo_against_reference() - float(games @ leads) / max(1, games.sum())


def _moved(precision: Array, pull: Array, move: Array) -> Evidence:
    """Return the same evidence about the terms of a polynomial whose centre lies `move` away."""
    old_terms = np.tile(np.eye(3), (len(move), 1, 1))
    old_terms[:, 0, 1], old_terms[:, 0, 2], old_terms[:, 1, 2] = 2 * move, 3 * move**2, 3 * move
    return Evidence(
        old_terms.transpose(0, 2, 1) @ precision @ old_terms,
        np.einsum("aij,ai->aj", old_terms, pull),
    )


def _findings(region: Region, sums: Evidence, choice_sums: Array, level: float) -> Findings:
    # Fading lowers the sums by more than it raises their noise.
    boost = 2 - 1 / (1 + region.settings.forgetting)
    (precision, pull), (mean, deviation) = boost * choice_sums, region.choice_prior()
    variance = deviation**2 / (1 + deviation**2 * precision)
    offsets = mean + variance * (pull - precision * mean)
    evidence = Evidence(boost * sums.precision, boost * sums.pull)
    return Findings(evidence, offsets, np.sqrt(variance), float(level))
