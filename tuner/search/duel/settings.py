"""Every constant of the duel method. Users have no say in them.

Lengths are shares of a range, and losses are in Elo. Brackets name the row that is worse without a
mechanism, in `experiments.search.ablations`.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    """The rounds in a stage besides calibration, and the most pairings in each."""

    rounds: int
    pairings: int


@dataclass(frozen=True)
class Settings:
    """The duel method's constants, grouped by the mechanism that they belong to."""

    # Up to so many parameters, one regression fits all contests, with pair terms (ridges).
    # Above, running sums keep time and memory small.
    max_joint_params: int = 40
    max_contests: int = 720  # Those with the fewest games are left out of the regression.
    joint_layout: Layout = Layout(32, 20)
    running_layout: Layout = Layout(44, 46)
    costly_joint_layout: Layout = Layout(24, 12)  # Where each candidate needs a build.
    costly_running_layout: Layout = Layout(24, 20)
    min_round_pairings: int = 10  # A small stage has fewer rounds instead of smaller ones.
    first_round_blocks: int = 400  # Later rounds may hold half as many as all before them.

    # The first probes. With more than `few_axes` numbers, each gets less of everything.
    few_axes: int = 6
    first_width: float = 0.12
    shift: float = 0.33  # In widths, from the centre to a duel's midpoint (uneven).
    shifted_share: float = 0.7  # The share of the numbers that a duel shifts.
    # A value under this share of its range shows that the range is far too wide (million).
    tiny_value: float = 0.001
    range_per_value: float = 10.0  # The range then counts as so many times the value.
    # A value this small, or this near an end, only hints at that. A wide probe plays so many
    # blocks, and confirms it below this Elo (generous; it costs little on small).
    small_value: float = 0.015
    small_value_blocks: int = 48
    small_value_elo: float = -70

    # Calibration halves the widths while probes lose too much to the start (wide).
    calibration_rounds: int = 16
    calibration_share: float = 1 / 8  # The most of the remaining blocks that a round may take.
    calibration_probes: tuple[int, int] = (4, 20)  # The fewest and the most.
    too_weak_elo: float = -260  # A false alarm costs more than probes that are a little wide.
    # After so many failures, it tests groups of numbers apart (one-wide).
    failures_before_groups: int = 2
    max_groups: int = 16
    group_blocks: int = 4  # To either side.
    group_too_weak_elo: float = -140  # One ruined side gives -191.
    group_narrowing: float = 3.0

    # Checks play a probe against its centre, to see how much probes lose (steep).
    check_share: float = 0.03  # Of a round's pairings, and at least one.
    first_check_share: float = 0.07
    first_check_blocks: int = 500
    check_memory: float = 0.88  # The weight of earlier checks, after each round.
    check_misfit: float = 0.15  # How far the loss may be from a parabola's, as a share of it.
    excess_spread: float = 0.5  # How far it may be from the model's beforehand, in logarithms.
    max_tilt: float = 1.5  # The power of curvature by which checks may shift the prior (steep).

    # Games against the reference, which show whether duels go in circles (rift).
    min_reference_share: float = 0.1  # Of the pairings, where duels can be trusted.
    min_field_share: float = 0.5  # The same against a field that holds the defaults and others.
    max_reference_share: float = 0.8  # Where duels cannot be trusted.
    # The model's term for circles (circles).
    circles: float = 0.25  # Its strength, if there are any, as a share of the curvatures.
    field_distance: float = 0.3  # How far a field's players count as lying from the defaults.
    choice_distance: float = 0.3  # The same for another choice.

    # The prior of each number: a mixture of kinds.
    total_curvature: float = 12_000.0  # What all numbers together lose a whole range away.
    curvature_spread: float = 1.6  # How widely the kinds' first shares spread, in logarithms.
    usual_distance: float = 0.09  # From the start to the top.
    distance_spread: float = 1.2
    likely_gain: float = 300.0  # A kind is unlikely if all numbers of it would gain more.
    within_kind: float = 0.4  # The deviation of a curvature within its kind, as a share of it.
    first_shares_weight: float = 10.0  # In numbers, against the shares that games show (even).
    step_loss: float = 25.0  # The most that an integer's single step is expected to lose.
    choice_mean: float = -30.0  # The prior of a choice other than the start's.
    choice_deviation: float = 90.0
    reference_deviation: float = 350.0  # That of the centre's Elo against the reference.
    cubic: float = 0.045  # The cubic term one width away, as a share of curvature's loss (cliff).
    # A number that has come far is expected to have further to go (greed-all-field). The running
    # sums do without it, since hundreds of inert numbers would drift.
    long_moves: bool = True

    # The joint fit trusts a contest less, the further it lies from the centre (greed-all-field).
    misfit: float = 0.2  # The error at a point, as a share of what curvature loses there.
    staleness: float = 0.8  # The same for a duel's midpoint.
    other_choice_misfit: float = 15.0  # For each choice that differs from the centre's.
    triple: float = 0.027  # Products of three and of four count as noise. These are their
    quadruple: float = 0.0025  # deviations where curvature loses 1 Elo (cliff).
    # Pair terms, and wider probes where they show a ridge (ridges).
    pair: float = 0.3  # Their prior deviation, as a share of their axes' curvature.
    max_pair_factor: float = 60.0  # The most by which games can raise their variance.
    ridge_from_factor: float = 2.0  # A pair factor above this raises `axis_loss`,
    ridge_power: float = 0.5  # by this power.
    # In the running sums, a game weighs as this power of the games before it (greed-running).
    forgetting: float = 0.45
    misfit_memory: float = 0.7  # The weight of earlier rounds in the estimate of the model's error.

    # A move is shortened where the games hardly support it (ridges, and greed-running).
    move_caution: float = 0.5  # Deviations added to each curvature.
    axis_caution: float = 0.9  # The share added to each curvature, where there are no pair terms.
    choice_exploration: float = 2.0  # The noise with which choices are drawn, in deviations.

    # Widths follow what a probe may lose. Wider probes show more, but blur.
    axis_loss: float = 12.0
    probe_loss: float = 210.0  # Along all axes together.
    grow: float = 1.3  # The most that a width changes in a round.
    shrink: float = 1.5
    min_width: float = 1e-9
    min_step_width: float = 0.4  # The least width of an integer, in steps.
    max_width: float = 0.3
    min_games_to_widen: int = 20  # A round of so many games, all alike, grows every width.
    loss_at_end: float = 0.3  # The share of the loss that is left at a stage's end (random).
    sharpen_from_games: int = 2000  # After so many games, the loss falls
    sharpen: float = 0.2  # as this power of the games played (random).
    # From so many numbers up, a joint fit's probes stay narrow: a real bot's number that looks
    # inert often lies on a plateau between cliffs (greed).
    many_axes: int = 13
    careful_width: float = 0.13

    def layout(self, parameters: int, is_costly: bool) -> Layout:
        """Return the layout for so many parameters, where candidates need a build or not."""
        if parameters <= self.max_joint_params:
            return self.costly_joint_layout if is_costly else self.joint_layout
        return self.costly_running_layout if is_costly else self.running_layout


SETTINGS = Settings()
