import json

import pytest

import tuner
from tuner.core.matchups import GameResult, Matchup
from tuner.engine.disturbances import play_undisturbed
from tuner.external.bots.programs import Programs
from tuner.external.referees.formats import read_output
from tuner.external.self_reports import MAX_STATS, SelfReport
from tuner.study.config.setup import load_setup

LINES = (
    "[PDATA] depth = 3\n[PDATA] depth = 5 plies\r\n"
    "[PDATA+] sims = 10\n[PDATA+] sims = 2.5\n"
    "[pdata][1] ms=10\n[PDATA][1] ms=99\n[PDATA][2] ms=20\n"
    "[PDATA] mood = fine\n[PDATA] lost = nan\nsee [PDATA] quoted = 1\n"
    "[TDATA] cells = 60\n[TDATA][4] alive = 2"
)


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_lines_are_read_however_the_stream_is_cut(size):
    report, stream = SelfReport(), LINES.encode()
    for start in [*range(0, len(stream), size), len(stream)]:
        report.read_bytes(stream[start : start + size])
    assert dict(report.stats()) == {"depth": 5, "sims": 12.5, "ms": 15}
    assert report.tags == {"cells": "60"}


def test_a_flood_of_names_is_cut_short():
    report = SelfReport()
    report.read("".join(f"[PDATA] n{n} = 1\n" for n in range(500)))
    assert len(report.stats()) == MAX_STATS


def test_json_gives_figures_and_an_attributes_first_value_counts():
    def attribute(name, value, player=None, turn=None):
        return {"name": name, "value": value, "player": player, "turn": turn}

    attributes = [attribute("map", "a"), attribute("map", "b"), attribute("ms", "4", 1)]
    attributes += [attribute("ms", "9", 1), attribute("n", "1", 1, 0), attribute("n", "2", 1, 1)]
    data = {"ranks": [0, 1], "player_data": [{"sims": "70"}, {}], "attributes": attributes}
    (game,) = read_output(json.dumps(data).encode(), "ranks", 2)
    assert game.tags == (("map", "a"),)
    assert [dict(report.stats()) for report in game.reports] == [{"sims": 70}, {"ms": 4, "n": 1.5}]


def games_of(folder, monkeypatch, referee, result, bot="true", arguments="{p1} {p2} {game_dir}"):
    monkeypatch.chdir(folder)
    (folder / "referee.sh").write_text(referee)
    (folder / "bot.sh").write_text(bot)
    game = {"referee": f"sh referee.sh {arguments} {{seed}}", "result": result}
    tuner.match({"game": game, "bot": {"run": "sh bot.sh"}}, "bot", "bot", name="m", games=2)
    return {(json.dumps(game.stats), json.dumps(game.tags)) for game in tuner.results("m")}


@pytest.mark.parametrize(
    ("result", "output", "sims"),
    [
        ("scores", "1\n0", 5.0),
        ("ranks", '{"ranks": [0, 1]}', 5.0),
        ("ranks", '{"ranks": [0, 1], "player_data": [{"sims": 6}, {}]}', 6.0),
    ],
)
def test_a_referees_log_counts_where_its_json_has_none(folder, monkeypatch, result, output, sims):
    turns = ["[PDATA+] sims = 2\n[TDATA] cells = 9", None, "[PDATA+] sims = 3"]
    log = json.dumps({"errors": {"0": turns, "1": [None], "referee": ["[PDATA] x = 1"]}})
    referee = f"cat > $3/game.json <<'END'\n{log}\nEND\necho '{output}'"
    games = games_of(folder, monkeypatch, referee, result)
    assert games == {(f'[{{"sims": {sims}}}, {{}}]', '{"cells": "9"}')}


def test_a_relayed_bots_standard_error_is_read(folder, monkeypatch):
    asks = "".join(f"###Input {n}\\n{n + 7}\\n###Output {n} 1\\n" for n in (0, 1))
    referee = f"read start; printf '{asks}'; read a; read b; echo '###End 0 1'"
    bot = 'read n; echo "[PDATA] seen = $n" >&2; echo move'
    games = games_of(folder, monkeypatch, referee, "brutaltester-old", bot, arguments="")
    assert games == {('[{"seen": 7.0}, {"seen": 8.0}]', "{}")}


def test_a_game_that_hosts_programs_needs_no_code_for_their_reports(folder, monkeypatch):
    monkeypatch.chdir(folder)

    class Hosting:
        workers = "threads"

        def play(self, matchups):
            with Programs(matchups[0], lambda commands, seat: "") as programs:
                programs.ask(1, "", 1, 30, "at the start")
            return [GameResult((0, 1), (1, 0), tags=(("map", "ours"),))]

    lines = "echo '[PDATA] n = 1'; echo '[TDATA] map = its'; echo '[TDATA] cells = 5'"
    (folder / "bot.sh").write_text(f"({lines}) >&2; echo move")
    players = {"mute": {"run": "cat"}}
    source = {"game": {"referee": "true {p1} {p2}"}, "players": players}
    setup = load_setup(source | {"bot": {"run": "sh bot.sh"}})
    (result,) = play_undisturbed(Hosting(), [Matchup(1, (setup.registry.parse("mute"), setup.bot))])
    assert (result.stats, dict(result.tags)) == (((), (("n", 1),)), {"map": "ours", "cells": "5"})
