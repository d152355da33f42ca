"""The fit for few parameters: one Bayesian regression over all contests, with interactions."""

from dataclasses import dataclass, replace

import numpy as np

from tuner.search.duel.axes import Evidence
from tuner.search.duel.interactions import Interactions
from tuner.search.duel.region import Region
from tuner.search.duel.surface import Findings, Surface
from tuner.search.observations import Observations
from tuner.search.posterior import Posterior, fit_posterior
from tuner.search.unit_space import Array, Points


@dataclass(frozen=True)
class JointFit:
    """Refits all contests after each round, so that games far from the centre count for less."""

    findings: Findings
    observations: Observations
    against_field: bool
    """Whether the reference holds other players than the defaults."""
    leads: Array
    """Each contest's fitted Elo, from which the next fit takes one step of Newton's method."""
    interactions: Interactions | None = None
    posterior: Posterior | None = None

    def after(self, new_round: Observations, region: Region, last: Surface) -> "JointFit":
        settings, observations = region.settings, self.observations.joined(new_round)
        guesses = (1 - new_round.is_duel) * new_round.elo_against_reference()
        kept = np.sort(np.argsort(observations.games, kind="stable")[-settings.max_contests :])
        observations, leads = observations.take(kept), np.append(self.leads, guesses)[kept]
        curvatures = last.axes.typical_curvatures
        measured, variance = observations.linearised(leads)
        variance += _misfit(region, curvatures, observations)

        powers, marks = region.differences(observations)
        design = np.column_stack([powers.reshape(len(kept), -1), marks, 1 - observations.is_duel])
        axis_prior, choice_prior = last.axes.normal_prior(region), region.choice_prior()
        mean = np.concatenate([axis_prior[0].ravel(), choice_prior[0], [0]])
        deviation = np.concatenate(
            [axis_prior[1].ravel(), choice_prior[1], [settings.reference_deviation]]
        )
        factor = self.findings.pair_factor
        interactions = Interactions(region, last.axes, observations, factor)
        scaled, (of_pairs, of_higher) = design * deviation, interactions.covariances()
        posterior = fit_posterior(
            scaled @ scaled.T + of_pairs + of_higher,
            measured - design @ mean,
            variance,
            interactions.circles(self.against_field),
        )

        pull = design.T @ posterior.solution
        weights, split = mean + deviation**2 * pull, powers[0].size
        explained = posterior.whitened(design)
        remaining = 1 - deviation**2 * np.sum(explained**2, axis=0)
        has_pairs = len(curvatures) > 1
        if has_pairs:
            factor = min(settings.max_pair_factor, posterior.learnt_factor(of_pairs, factor))
        findings = Findings(
            _evidence(explained[:, :split], pull[:split], weights[:split], axis_prior[1]),
            offsets=weights[split:-1],
            offset_deviations=(deviation * np.sqrt(remaining.clip(0)))[split:-1],
            level=weights[-1],
            pairs=interactions.pairs(posterior.solution) if has_pairs else None,
            pair_factor=factor,
            intransitivity=1 - posterior.chances[0],
        )
        return replace(
            self,
            findings=findings,
            observations=observations,
            leads=measured - variance * posterior.solution,
            interactions=interactions,
            posterior=posterior,
        )

    def curvature_deviations(self, moves: Array) -> Array:
        assert self.interactions is not None and self.posterior is not None
        variances, with_contests = self.interactions.curvature_covariances(moves)
        explained = np.sum(self.posterior.whitened(with_contests) ** 2, axis=0)
        return np.asarray(np.sqrt(np.maximum(variances - explained, 1e-6 * variances)))


def _evidence(explained: Array, pull: Array, weights: Array, deviations: Array) -> Evidence:
    """Return what the games say of each axis: its posterior, with its prior divided out."""
    columns = explained.reshape(len(explained), -1, 3).transpose(1, 0, 2) * deviations[:, None]
    shares, directions = np.linalg.eigh(columns.transpose(0, 2, 1) @ columns)
    shares, directions = shares.clip(0, 1 - 1e-9), directions / deviations[..., None]
    precision = directions * (shares / (1 - shares))[:, None] @ directions.transpose(0, 2, 1)
    at_weights = np.einsum("aij,aj->ai", precision, weights.reshape(-1, 3))
    return Evidence(precision, pull.reshape(-1, 3) + at_weights)


def _misfit(region: Region, curvatures: Array, observations: Observations) -> Array:
    """Return a variance for each contest that grows with its distance from the centre."""
    settings = region.settings

    def at(points: Points) -> Array:
        losses = curvatures * (points.numbers - region.centre.numbers) ** 2
        changed = points.choices != region.centre.choices
        return np.asarray(
            settings.misfit**2 * np.sum(losses**2, 1)
            + settings.other_choice_misfit**2 * changed.sum(1)
        )

    midpoints = (observations.first.numbers + observations.second.numbers) / 2
    stale = (settings.staleness * (midpoints - region.centre.numbers) ** 2 @ curvatures) ** 2
    return np.asarray(
        at(observations.first) + observations.is_duel * (at(observations.second) + stale)
    )
