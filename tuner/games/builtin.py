"""What a built-in game declares, beyond the Game protocol."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

from tuner.core.errors import InputError
from tuner.core.game import Game
from tuner.core.params import Param, declared_params, fill_values
from tuner.core.players import Bot, Player
from tuner.external.bots.program_game import ProgramGame
from tuner.games.compiled.packing import pack, unpack
from tuner.games.compiled.strategy import NoParams, Strategy


class BuiltinGame(ProgramGame):
    """The base class of the compiled games: their seats, rules, strategies and presets.

    Creating one compiles nothing, and it holds no kernel or buffer, so it pickles.
    """

    known_to_vary = True
    hosts_programs = False
    player_advice = Game.player_advice

    summary: ClassVar[str]
    version: ClassVar[int]
    """Raised whenever a change to the rules or to a built-in strategy can change a result."""
    allowed_seats: ClassVar[tuple[int, ...]]
    """The numbers of players that the game supports. The first is the default."""
    Rules: ClassVar[Any] = NoParams
    """A NamedTuple, declared as parameters are, of the numbers that a study may override."""
    strategies: tuple[Strategy, ...]
    presets: ClassVar[tuple[Player, ...]] = ()
    """Named players: a strategy with other values than its defaults."""

    def __init__(
        self, seats: tuple[int, ...] = (), rules: Mapping[str, object] | None = None
    ) -> None:
        self.seats = seats or self.allowed_seats[:1]
        for count in self.seats:
            if count not in self.allowed_seats:
                allowed = " or ".join(map(str, self.allowed_seats))
                raise InputError(f"{self.name} is for {allowed} players, not {count}.")
        self.rules = fill_values(self.rule_params(), rules or {}, f"of {self.name}", "rule")

    @classmethod
    def rule_params(cls) -> tuple[Param, ...]:
        """Return the rules that a study may override, as parameters."""
        return declared_params(cls.Rules)

    @cached_property
    def numbers(self) -> Any:
        """Return the rules as their NamedTuple, which kernels take."""
        return unpack(self.Rules, pack(self.Rules, self.rules))

    @property
    def built_in(self) -> tuple[Player, ...]:
        return (*(strategy.player() for strategy in self.strategies), *self.presets)

    def make_bot(self, name: str, table: Mapping[str, Any]) -> Bot:
        if not self.hosts_programs:
            raise self.refusal_of_programs()
        return super().make_bot(name, table)

    def identity(self) -> dict[str, Any]:
        """Return the name, version and changed rules.

        Defaults are left out, so rules can be added.
        """
        defaults = {param.name: param.default for param in self.rule_params()}
        changed = {name: value for name, value in self.rules.items() if value != defaults[name]}
        return {"name": self.name, "version": self.version, "rules": changed}
