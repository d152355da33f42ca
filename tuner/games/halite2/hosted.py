"""A game played one turn at a time, in which users' programs can take seats."""

from collections.abc import Callable

from tuner.core.matches import Match, Result
from tuner.games.halite2.protocol import ProtocolError, read_commands, write_state
from tuner.games.halite2.rules import Rules
from tuner.games.halite2.table import Table
from tuner.games.hosting import Programs


def play_by_turns(
    table: Table, match: Match, rules: Rules, watch: Callable[[], None] = lambda: None
) -> Result:
    """`watch` is called at the opening position and after each turn."""
    state = table.state
    table.open(match.seed, len(match.players), rules.max_turns)
    table.seat(match.players)
    watch()
    with Programs("halite2", match) as programs:
        hosted = [seat for seat in range(len(match.players)) if seat in programs]
        for seat in hosted:
            greeting = f"{seat}\n{state['width']} {state['height']} \n{write_state(state)}"
            programs.ask(seat, greeting, 1, rules.start_seconds, "at the start")
        while not state["over"]:
            line = write_state(state) if hosted else ""
            for seat in hosted:
                _take_orders(table, programs, seat, line, rules.turn_seconds)
            table.play(1)
            watch()
    return table.result()


def _take_orders(table: Table, programs: Programs, seat: int, line: str, seconds: float) -> None:
    if not table.is_in(seat):
        programs.dismiss(seat)
        return
    when = f"on turn {table.state['turn'] + 1}"
    if answer := programs.ask(seat, line, 1, seconds, when):
        try:
            read_commands(answer[0], table.state, table.seats[seat])
        except ProtocolError as error:
            programs.fail(seat, f"{error} {when}")
    for failure in programs.failures:
        if failure.seat == seat:
            table.eject(failure)
