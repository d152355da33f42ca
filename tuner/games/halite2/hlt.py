"""Reads and checks the official engine's .hlt replays (format 31), and loads their frames."""

import io
from pathlib import Path
from typing import Annotated, Any, Literal, NotRequired

import zstandard
from pydantic import Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from tuner.core.errors import InputError
from tuner.core.matchups import BotFailure
from tuner.games.halite2 import state as constants
from tuner.games.halite2.batch import Simulator
from tuner.games.halite2.loop import clear_orders
from tuner.games.halite2.maps import PLANETS_PER_PLAYER
from tuner.games.halite2.positions import PlanetRow, ShipRow, place_planets, set_position
from tuner.games.halite2.state import MAX_PLANETS, MAX_TURNS, NOBODY, Action, Status

MAX_REPLAY_BYTES = 256 << 20
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
ZSTD_STEP = 256  # Zstandard expands 32,768-fold at most, so this many bytes give 8 MiB or so.
STANDARD_CONSTANTS = {
    "ADDITIONAL_PRODUCTIVITY": constants.PRODUCTIVITY,
    "BASE_PRODUCTIVITY": constants.PRODUCTIVITY,
    "BASE_SHIP_HEALTH": constants.SHIP_HEALTH,
    "DOCKED_SHIP_REGENERATION": 0,
    "DOCK_RADIUS": constants.DOCK_RADIUS,
    "DOCK_TURNS": constants.DOCK_TURNS,
    "DRAG": 10,
    "INFINITE_RESOURCES": True,
    "MAX_ACCELERATION": constants.MAX_SPEED,
    "MAX_SHIP_HEALTH": constants.SHIP_HEALTH,
    "MAX_SPEED": constants.MAX_SPEED,
    "PLANETS_PER_PLAYER": PLANETS_PER_PLAYER,
    "PRODUCTION_PER_SHIP": constants.SHIP_PRICE,
    "SHIPS_PER_PLAYER": constants.SHIPS_PER_PLAYER,
    "SHIP_RADIUS": constants.SHIP_RADIUS,
    "SPAWN_RADIUS": constants.SPAWN_RADIUS,
    "WEAPON_COOLDOWN": 1,
    "WEAPON_DAMAGE": constants.WEAPON_DAMAGE,
    "WEAPON_RADIUS": constants.WEAPON_RANGE - 2 * constants.SHIP_RADIUS,
}

Count = Annotated[int, Field(ge=0, lt=2**32)]
Length = Annotated[float, Field(ge=0, le=10_000)]
Side = Annotated[int, Field(ge=8, le=10_000)]


class Docking(TypedDict):
    status: Literal["undocked", "docking", "docked", "undocking"]
    planet_id: NotRequired[Count]
    turns_left: NotRequired[Count]


class Ship(TypedDict):
    x: Length
    y: Length
    health: Count
    docking: Docking


class FramePlanet(TypedDict):
    health: Count
    owner: Count | None
    docked_ships: list[Count]
    current_production: Count


class Entity(TypedDict):
    type: str
    id: Count
    owner: NotRequired[Count]


class Event(TypedDict):
    event: str
    entity: Entity
    time: NotRequired[float]
    targets: NotRequired[list[Entity]]
    participants: NotRequired[list[Entity]]


class Frame(TypedDict):
    ships: dict[Count, dict[Count, Ship]]
    planets: dict[Count, FramePlanet] | None
    events: NotRequired[list[Event]]


class Move(TypedDict):
    type: Literal["thrust", "dock", "undock"]
    magnitude: NotRequired[Annotated[int, Field(ge=0, le=constants.MAX_SPEED)]]
    angle: NotRequired[Count]
    planet_id: NotRequired[Count]


class Planet(TypedDict):
    x: Length
    y: Length
    r: Length


class Standing(TypedDict):
    rank: Count
    total_ship_count: Count
    damage_dealt: Count
    last_frame_alive: Count


class Replay(TypedDict):
    """The parts of an .hlt file's JSON that we use. The types above are its pieces."""

    version: Literal[31]
    seed: Count
    width: Side
    height: Side
    num_players: Literal[2, 4]
    player_names: list[str]
    constants: dict[str, float]
    stats: dict[Count, Standing]
    planets: Annotated[list[Planet], Field(min_length=1, max_length=MAX_PLANETS)]
    frames: Annotated[list[Frame], Field(min_length=1, max_length=MAX_TURNS + 1)]
    moves: list[dict[Count, list[dict[Count, Move]]]]


def read_replay(path: Path) -> Replay:
    """Read a replay, compressed or not, and check that it is safe to load into a state."""
    try:
        replay = TypeAdapter(Replay).validate_json(_unpacked(path))
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        where = ".".join(map(str, first["loc"]))
        raise _damaged(path, f"{where}: {first['msg']}" if where else first["msg"]) from None
    if problem := _inconsistency(replay):
        raise _damaged(path, problem)
    for name, standard in STANDARD_CONSTANTS.items():
        if replay["constants"].get(name, standard) != standard:
            raise InputError(
                f"{path} was played with {name} = {replay['constants'][name]:g}, and the simulator "
                f"has the standard {standard:g}. Use a game played without --constantsfile."
            )
    return replay


def _unpacked(path: Path) -> bytes:
    """Return the file's JSON, decompressed if need be. Raises InputError past the size limit."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_REPLAY_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read the replay {path}: {error.strerror}.") from None
    if content.startswith(ZSTD_MAGIC) and len(content) <= MAX_REPLAY_BYTES:
        content = _decompressed(path, content)
    if len(content) > MAX_REPLAY_BYTES:
        raise InputError(
            f"{path} unpacks to over {MAX_REPLAY_BYTES >> 20} MiB, the limit for a replay. "
            "Use a replay of a standard game."
        )
    return content


def _decompressed(path: Path, packed: bytes) -> bytes:
    """Decompress in steps, to stop soon after the limit whatever size the file claims."""
    unpacker, unpacked = zstandard.ZstdDecompressor().decompressobj(), io.BytesIO()
    try:
        for start in range(0, len(packed), ZSTD_STEP):
            unpacked.write(unpacker.decompress(packed[start : start + ZSTD_STEP]))
            if unpacker.eof or unpacked.tell() > MAX_REPLAY_BYTES:
                return unpacked.getvalue()
    except zstandard.ZstdError as error:
        raise _damaged(path, str(error)) from None
    raise _damaged(path, "it is cut short")


def _damaged(path: Path, problem: str) -> InputError:
    return InputError(
        f"{path} is damaged, or is not a Halite II replay of format 31 ({problem}). "
        "Use an .hlt file as the official engine wrote it."
    )


def _inconsistency(replay: Replay) -> str | None:
    """Say how the replay's parts contradict each other or would overflow a state, if they do."""
    players, planets = set(range(replay["num_players"])), set(range(len(replay["planets"])))
    if set(replay["stats"]) != players or len(replay["player_names"]) != len(players):
        return "it lacks a name or a result for a player"
    if len(replay["moves"]) != len(replay["frames"]) - 1:
        return "its frames and its moves differ in number"
    for number, frame in enumerate(replay["frames"]):
        ships, living = ship_rows(frame), planet_rows(frame)
        owners = {ship.owner for ship in ships} | {planet.owner for planet in living} - {NOBODY}
        named = {planet.id for planet in living} | {ship.planet for ship in ships}
        if not (owners <= players and named <= planets):
            return f"frame {number} names a player or a planet that does not exist"
        if len(ships) + constants.MAX_SPAWN_OFFSETS * len(living) > constants.MAX_SHIPS:
            return f"frame {number} has too many ships ({len(ships):,})"
    return None


def ship_rows(frame: Frame) -> list[ShipRow]:
    """Return the frame's ships, in increasing id."""
    return sorted(
        ShipRow(
            number,
            owner,
            ship["x"],
            ship["y"],
            ship["health"],
            Status[ship["docking"]["status"].upper()],
            ship["docking"].get("planet_id", 0),
            ship["docking"].get("turns_left", 0),
        )
        for owner, fleet in frame["ships"].items()
        for number, ship in fleet.items()
    )


def planet_rows(frame: Frame) -> list[PlanetRow]:
    """Return the living planets, in increasing id."""
    return sorted(
        PlanetRow(
            number,
            planet["health"],
            NOBODY if planet["owner"] is None else planet["owner"],
            len(planet["docked_ships"]),
            planet["current_production"],
        )
        for number, planet in (frame["planets"] or {}).items()
    )


class Playback:
    """Steps a simulator through a replay: each step starts from the recorded frame."""

    def __init__(self, replay: Replay) -> None:
        self.replay = replay
        self.simulator = Simulator()
        max_turns = replay["constants"].get("MAX_TURNS", MAX_TURNS)
        self.simulator.new_game(
            replay["seed"],
            replay["num_players"],
            int(max_turns) if 1 <= max_turns <= MAX_TURNS else MAX_TURNS,
            (replay["width"], replay["height"]),
        )
        self._next_id = 0

    def load(self, number: int) -> None:
        """Take the position from a frame. Go through them in order: ids are never reused."""
        state, frame = self.simulator.state, self.replay["frames"][number]
        if number == 0:
            place_planets(state, [(p["x"], p["y"], p["r"]) for p in self.replay["planets"]])
        ships = ship_rows(frame)
        set_position(state, ships, planet_rows(frame))
        self._next_id = max([self._next_id, *(ship.id + 1 for ship in ships[-1:])])
        state["turn"], state["next_id"] = number, self._next_id

    def give_orders(self, number: int) -> None:
        """Give the seats the recorded moves and ejections of the frame that is loaded."""
        state = self.simulator.state
        frame, after = self.replay["frames"][number : number + 2]
        places = {ship.id: place for place, ship in enumerate(ship_rows(frame))}
        docking = {ship.id for ship in ship_rows(after) if ship.status == Status.DOCKING}
        destroyed = {
            event["entity"]["id"]
            for event in frame.get("events", [])
            if event["event"] == "destroyed" and event["entity"]["type"] == "ship"
        }
        for player in range(self.replay["num_players"]):
            seat: Any = self.simulator.seats[player]
            clear_orders(state, seat)
            fleet = frame["ships"].get(player)
            if fleet and not after["ships"].get(player) and destroyed.isdisjoint(fleet):
                self.simulator.eject(BotFailure(player, f"was ejected in turn {number + 1}"))
            for ship, move in moves_of(self.replay, number, player).items():
                if ship in places:
                    seat["orders"][places[ship]] = (*order_of(move), ship in docking)


def moves_of(replay: Replay, number: int, player: int) -> dict[int, Move]:
    """Return a player's moves in frame `number`, by ship id."""
    return next(iter(replay["moves"][number].get(player, [])), {})


def order_of(move: Move) -> tuple[Action, int, int, int]:
    """Return a move as an order's action, speed, angle and planet."""
    return (
        Action[move["type"].upper()],
        move.get("magnitude", 0),
        move.get("angle", 0),
        move.get("planet_id", 0),
    )
