"""Plays a game turn by turn from Python, so that it can be recorded and programs can take seats."""

from collections.abc import Callable

from tuner.core.matchups import GameResult, Matchup
from tuner.games.halite2.batch import Simulator
from tuner.games.halite2.protocol import ProtocolError, read_commands, write_state
from tuner.games.halite2.rules import Rules
from tuner.games.hosting import Programs


def play_by_turns(
    simulator: Simulator,
    matchup: Matchup,
    rules: Rules,
    on_position: Callable[[], None] = lambda: None,
) -> GameResult:
    """Play a matchup. `on_position` is called at the opening position and after each turn."""
    state = simulator.state
    simulator.start_matchup(matchup, rules.max_turns)
    on_position()
    with Programs("halite2", matchup) as programs:
        program_seats = [seat for seat in range(len(matchup.players)) if seat in programs]
        for seat in program_seats:
            greeting = f"{seat}\n{state['width']} {state['height']} \n{write_state(state)}"
            programs.ask(seat, greeting, 1, rules.start_seconds, "at the start")
        while not state["over"]:
            line = write_state(state) if program_seats else ""
            for seat in program_seats:
                _take_orders(simulator, programs, seat, line, rules.turn_seconds)
            simulator.play(1)
            on_position()
    return simulator.result()


def _take_orders(
    simulator: Simulator, programs: Programs, seat: int, line: str, seconds: float
) -> None:
    """Send the state to a seat's program and store its orders. Eject the seat if it fails."""
    if not simulator.is_playing(seat):
        programs.dismiss(seat)
        return
    when = f"on turn {simulator.state['turn'] + 1}"
    if answer := programs.ask(seat, line, 1, seconds, when):
        try:
            read_commands(answer[0], simulator.state, simulator.seats[seat])
        except ProtocolError as error:
            programs.fail(seat, f"{error} {when}")
    for failure in programs.failures:
        if failure.seat == seat:
            simulator.eject(failure)
