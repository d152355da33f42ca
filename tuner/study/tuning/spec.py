"""A study's specification: the options and the study file, checked and merged before any game."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from tuner.core.errors import InputError
from tuner.core.params import Param, Value, format_value
from tuner.core.players import Player
from tuner.engine.seatings import Seatings, duels
from tuner.search.interface import Problem, SamplerFactory
from tuner.search.samplers import SAMPLER_NAMES
from tuner.search.unit_space import UnitSpace
from tuner.store.database import Database
from tuner.store.runs import Run
from tuner.study.config.cheap import cheap_setup, describe_limit
from tuner.study.config.constraints import check_holds, restricted
from tuner.study.config.setup import Setup
from tuner.study.runs import fingerprint
from tuner.study.runs.budget import BlockSizes
from tuner.study.runs.controls import Control
from tuner.study.runs.lifecycle import choose_seed
from tuner.study.runs.stored_players import stored_values
from tuner.study.runs.study_records import StudyRequest
from tuner.study.tuning.field import Field, checked_pool, resolve_field
from tuner.study.tuning.outcome.commands import CUSTOM_PREFIX

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TuneOptions:
    """The options of `tuner tune`. None leaves one to the file, the stored run or the default."""

    name: str | None = None
    games: int | None = None
    confirm: int | None = None
    time: str | None = None
    only: Sequence[str] = ()
    sampler: str | SamplerFactory | None = None
    start_from: str | None = None
    seed: int | None = None
    inherited: dict[str, Value] | None = None
    """The values that `--from` gave, for a resume that does not look them up again."""


@dataclass(frozen=True)
class StudySpec:
    """Everything that defines a study: its space, players, seatings, sampler and seed."""

    setup: Setup
    options: TuneOptions
    space: tuple[Param, ...]
    inherited: dict[str, Value]
    """The values from `--from` that differ from the defaults. Those not tuned here stay."""
    field: Field
    pool: tuple[Player, ...]
    sampler: str | SamplerFactory
    seed: int
    cheap: Setup | None = None
    """The game and the bot that the search plays, if they are not the real ones."""

    def candidate(self, values: dict[str, Value], name: str) -> Player:
        """Return the bot with these values, on top of the inherited ones."""
        return self.setup.bot.with_values(self.inherited | values, name)

    @property
    def defaults(self) -> Player:
        return self.setup.bot.with_values({}, "default")

    @property
    def opponents(self) -> tuple[Player, ...]:
        return self.field.players

    @property
    def reference(self) -> tuple[Player, ...]:
        """The players that a probe meets, unless it plays another probe."""
        return self.opponents or (self.defaults,)

    @property
    def search_seatings(self) -> Seatings:
        return duels([0], range(1, 1 + len(self.reference)), self.setup.game.seats)

    @property
    def confirm_seatings(self) -> Seatings:
        return self.arm_seatings(len(self.opponents)) if self.opponents else self.search_seatings

    def arm_seatings(self, opponents: int) -> Seatings:
        """Seat the recommended values (0) and the defaults (1), each against every opponent."""
        return duels([0, 1], range(2, 2 + opponents), self.setup.game.seats)

    @property
    def sizes(self) -> BlockSizes:
        pool = len(self.arm_seatings(len(self.pool)))
        return BlockSizes(len(self.search_seatings), len(self.confirm_seatings), pool)

    @property
    def control(self) -> Control:
        """The defaults, which show whether a failure of the referee is a candidate's doing."""
        return Control([self.defaults], self.opponents)

    @property
    def problem(self) -> Problem:
        start = {p.name: _into_range(p, self.inherited.get(p.name, p.default)) for p in self.space}
        held = self.setup.bot.values | self.inherited
        constraints = restricted(self.setup.param_set.constraints, self.space, held)
        return Problem(
            self.space,
            UnitSpace(self.space, constraints).legal(start) if constraints else start,
            bool(self.opponents),
            self.sizes.search,
            self.seed,
            constraints,
            self_share=1 / len(self.opponents) if self.field.has_self else 0.0,
            may_replay=self.setup.game.seeded,
        )

    def fingerprint(self) -> dict[str, Any]:
        """Return what must stay the same for the study to resume."""
        constraints = sorted({"".join(text.split()) for text in self.setup.search.constraints})
        return {
            "game": fingerprint.of_game(self.setup.game),
            "bot": fingerprint.of_player(self.setup.bot),
            "params": fingerprint.of_space(self.space),
            "opponents": {
                "names": [player.name for player in self.opponents],
                **{f"[{player.name}]": fingerprint.of_player(player) for player in self.opponents},
            },
            "from": self.inherited,
            "sampler": _sampler_name(self.sampler),
            "seed": self.seed,
            **({"constraints": constraints} if constraints else {}),
            **(fingerprint.of_cheap(self.cheap) if self.cheap else {}),
        }

    def request(self) -> StudyRequest:
        """Return the record from which the study can be read without its file."""
        setup, cheap = self.setup, self.cheap
        declared = {param.name: param.default for param in setup.bot.bot.params}
        moved = [name for name, value in setup.bot.items if value != declared[name]]
        return StudyRequest(
            source=setup.source,
            game=setup.game.name,
            seed=self.seed,
            fingerprint=self.fingerprint(),
            bot=setup.bot.bot.name,
            space=self.space,
            defaults=setup.bot.values,
            fixed=tuple(dict.fromkeys([*setup.param_set.fixed, *moved])),
            inherited=self.inherited,
            sampler=_sampler_name(self.sampler),
            opponents=tuple(player.name for player in self.opponents),
            ladder=self.field.ladder,
            search_limit=describe_limit(cheap, [cheap.bot], "cheap") if cheap else None,
        )


def make_spec(
    setup: Setup, options: TuneOptions, database: Database, stored: Run | None
) -> StudySpec:
    """Merge the options, the study file and the stored run, in that order of precedence."""
    field = resolve_field(setup, database, stored)
    if (inherited := options.inherited) is None:
        inherited = _inherited(setup, options.start_from, database)
    whose, mend = f"The values of {options.start_from}", "Start from others, or loosen it."
    check_holds(setup.param_set.constraints, setup.bot.values | inherited, whose, mend)
    return StudySpec(
        setup,
        options,
        setup.param_set.space(options.only, setup.game.seats),
        inherited,
        field,
        checked_pool(setup, field),
        _sampler(options.sampler or setup.search.sampler, stored),
        choose_seed(options.seed, setup, stored),
        cheap_setup(setup),
    )


def stored_options(run: Run) -> TuneOptions:
    """Return the options with which a stored study goes on as it began."""
    request = StudyRequest.of(run)
    tuned = tuple(param.name for param in request.space)
    return TuneOptions(run.name, only=tuned, seed=request.seed, inherited=request.inherited)


def stored_spec(run: Run, setup: Setup) -> StudySpec:
    """Return a stored study's specification, to play more games with its players.

    It is not for searching: its sampler is only a name, as one from Python may not be at hand.
    """
    options = replace(stored_options(run), sampler=StudyRequest.of(run).sampler)
    return make_spec(setup, options, run.database, run)


def _inherited(setup: Setup, start_from: str | None, database: Database) -> dict[str, Value]:
    """Return the values of the `--from` study that differ from the defaults and are not fixed."""
    if start_from is None:
        return {}
    if not isinstance(start_from, str):
        raise InputError("start_from takes the name of a stored study.")
    name = start_from.removeprefix("@")
    values, fixed = stored_values(name, setup.bot, database), setup.param_set.fixed
    free = [p for p in setup.bot.bot.params if p.name in values and p.name not in fixed]
    other = setup.bot.with_values({p.name: _made_legal(p, values[p.name], name) for p in free})
    defaults = setup.bot.values
    return {n: v for n, v in other.items if v != defaults[n]}


def _made_legal(param: Param, value: Value, origin: str) -> Value:
    """Return a value of the study `origin`, or with a notice, the nearest that is legal today."""
    try:
        return param.coerce(value)
    except InputError:
        nearest = _into_range(param, value)
    log.warning(
        f"@{origin} has {param.name} = {format_value(value)}, which is not within today's "
        f"{param.describe_range()}. This study starts at {format_value(nearest)}."
    )
    return nearest


def _sampler(given: str | SamplerFactory | None, stored: Run | None) -> str | SamplerFactory:
    if given is not None:
        return given
    name = StudyRequest.of(stored).sampler if stored else SAMPLER_NAMES[0]
    if name.startswith(CUSTOM_PREFIX):
        raise InputError(f"This study uses a {name}. Resume it from Python, with the same sampler.")
    return name


def _sampler_name(sampler: str | SamplerFactory) -> str:
    return sampler if isinstance(sampler, str) else CUSTOM_PREFIX + type(sampler(0)).__name__


def _into_range(param: Param, value: Value) -> Value:
    """Move a number into the range and onto a step, or replace an unknown choice by the default."""
    if param.choices:
        return value if value in param.choices else param.default
    return param.default if isinstance(value, str) else param.nearest(value)
