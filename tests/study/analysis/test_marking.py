import ast
import random
import re
import shutil
import sys
from typing import NamedTuple

import pytest

import tuner
from tests.external.mocks import script
from tuner.study.analysis.marking import proposing, weeding

STUDY = f"""
[game]
referee = "sh referee.sh {{p1}} {{p2}} {{seed}}"
[bot]
source = "bot.py"
run = "{sys.executable} -S {{source}}"
"""
BOT = """\
import more
GOLD_WEIGHT = 3  # A remark; it stays.
IDLE_BONUS = 5
BRITTLE_BONUS = 2
score = [1, 1, 1].pop(BRITTLE_BONUS) + 0 * IDLE_BONUS
print(score + GOLD_WEIGHT + more.RISK)
"""
REFEREE = "a=$($1) || a=-1; b=$($2) || b=-1; echo $a; echo $b"


@pytest.fixture
def study(tmp_path):
    script(tmp_path / "referee.sh", REFEREE)
    for name, text in {"study.toml": STUDY, "bot.py": BOT, "more.py": "RISK = 7\n"}.items():
        (tmp_path / name).write_text(text)
    return tmp_path / "study.toml"


@pytest.fixture
def no_games(monkeypatch):
    def pass_all(self, games, names, wanted):
        self.tried, self.passed = set(names), list(names)

    monkeypatch.setattr(proposing, "hanging_seconds", lambda games: 1000)
    monkeypatch.setattr(weeding.Weeding, "play", pass_all)


def test_games_weed_and_write_adds_comments(study, command):
    found = command("mark", "study.toml", "--json", "--jobs", 1).json
    assert [(one["name"], one["range"]) for one in found["proposed"]] == [
        ("GOLD_WEIGHT", [1, 12]),
        ("RISK", [1, 28]),
    ]
    reasons = {one["line"]: one["why"] for one in found["rejected"]}
    assert reasons[3] == "it changed no result in 16 games"
    assert reasons[4].startswith("a game failed with 8")
    assert "+RISK = 7  # tune 1..28\n" in found["diff"]
    assert found["games"] > 16
    assert study.with_name("bot.py").read_text() == BOT

    assert "Wrote markers for 2" in command("mark", "study.toml", "--write", "--limit", 2).out
    assert "GOLD_WEIGHT = 3  # tune 1..12  # A remark" in study.with_name("bot.py").read_text()


def test_a_number_that_changes_the_moves_stays_though_the_result_is_the_same(study):
    drawn = 'a=$($1) && b=$($2) || exit 1; echo 0; echo 0; echo "fingerprint=$a,$b"'
    script(study.with_name("referee.sh"), drawn)
    assert [one.name for one in tuner.mark(study, jobs=1).proposed] == ["GOLD_WEIGHT", "RISK"]


def test_a_bot_whose_games_do_not_repeat_loses_only_what_breaks_it(study):
    script(study.with_name("referee.sh"), REFEREE.replace("echo $b", "echo $((b < 0 ? b : $$))"))
    result = tuner.mark(study, jobs=1)
    assert [one.name for one in result.proposed] == ["GOLD_WEIGHT", "IDLE_BONUS", "RISK"]
    assert "do not repeat" in result.warnings[0]


def test_the_time_limit_ends_a_slow_game_and_nothing_untried_is_written(study):
    script(study.with_name("referee.sh"), "sleep 100")
    result = tuner.mark(study, time="1s", write=True, jobs=1)
    assert (len(result.proposed), result.games) == (4, 0)
    assert "--time" in result.warnings[0]
    assert (result.written, study.with_name("bot.py").read_text()) == (False, BOT)


@pytest.fixture
def few_games(monkeypatch):
    """Let the time run out once the bot has played at the ends of the ranges."""

    def run_out(self, games):
        games.clock.step("Late", 0)
        games.play([games.defaults], weeding.USUAL_GAMES)

    return lambda: monkeypatch.setattr(weeding.Weeding, "_try_repeating", run_out)


def test_a_run_cut_short_writes_what_the_bot_has_played_with(study, few_games):
    few_games()
    result = tuner.mark(study, write=True, jobs=1)
    assert [one.name for one in result.proposed] == ["GOLD_WEIGHT", "IDLE_BONUS", "RISK"]
    assert result.written and "--time" in result.warnings[0]


def test_a_second_run_cut_short_adds_nothing_that_the_first_weeded_out(study, few_games):
    tuner.mark(study, write=True, jobs=1)
    first = study.with_name("bot.py").read_text()
    few_games()
    assert not tuner.mark(study, write=True, jobs=1).written
    assert study.with_name("bot.py").read_text() == first


def test_a_value_that_hangs_the_bot_goes_and_leaves_time_for_the_rest(study, monkeypatch):
    monkeypatch.setattr(weeding, "LEAST_TIMEOUT", 1)
    hanging = BOT.replace("[1, 1, 1].pop(BRITTLE_BONUS)", "BRITTLE_BONUS")
    hanging += "import time\nif BRITTLE_BONUS > len('short'):\n    time.sleep(600)\n"
    study.with_name("bot.py").write_text(hanging)
    result = tuner.mark(study, time="100s", jobs=1)
    assert [one.name for one in result.proposed] == ["GOLD_WEIGHT", "RISK"]
    assert not result.warnings
    assert any("failed with 8" in one.why and "did not end" in one.why for one in result.rejected)


def test_the_budget_limits_the_parameters_with_those_that_are_marked(study, no_games, monkeypatch):
    monkeypatch.setattr(proposing, "usable_parameters", lambda games: games // 100)
    study.write_text(STUDY + "[search]\ngames = 200\n")
    study.with_name("more.py").write_text("RISK = 7  # tune 0..9\n")
    result = tuner.mark(study, write=True)
    assert len(result.proposed) == 1
    assert study.with_name("more.py").read_text() == "RISK = 7  # tune 0..9\n"


def test_a_source_in_an_unknown_language_is_named(study):
    study.with_name("bot.rb").write_text("BONUS = 5\nputs BONUS\n")
    study.with_name("Makefile").write_text("all:\n")
    study.write_text(
        STUDY.replace('"bot.py"', '["bot.rb", "Makefile"]').replace("{source}", "bot.rb")
    )
    assert "of bot.rb is not known" in tuner.mark(study).warnings[0]


def test_an_edit_during_the_games_stops_all_writing(study, monkeypatch):
    def edit(self, games, names, wanted):
        self.tried = set(names)
        study.with_name("more.py").write_text("RISK = 8\n")

    monkeypatch.setattr(weeding.Weeding, "play", edit)
    with pytest.raises(tuner.InputError, match=r"more\.py was edited"):
        tuner.mark(study, write=True)
    assert study.with_name("bot.py").read_text() == BOT


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
def test_a_number_that_the_compiler_needs_goes(study):
    study.with_name("bot.cpp").write_text(
        "#include <cstdio>\nconstexpr int BONUS = 4;\nconstexpr int RISK = 3;\n"
        'static_assert(RISK > 0);\nint main() { int score = BONUS + RISK;\nprintf("%d", score); }\n'
    )
    table = 'source = "bot.cpp"\nbuild = "g++ {source} -o {program}"\nrun = "{program}"\n'
    study.write_text(STUDY.partition("source =")[0] + table)
    result = tuner.mark(study, jobs=1)
    assert [one.name for one in result.proposed] == ["BONUS"]
    assert "compiler" in result.rejected[0].why


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["greed"], "source ="), (["study.toml", "--limit", "0"], "--limit takes")],
)
def test_bad_input_is_named(study, command, arguments, message):
    result = command("mark", *arguments)
    assert (result.status, message in result.err) == (2, True)


class Syntax(NamedTuple):
    """How a language writes a program, a constant, a table, and a text of two lines."""

    program: str
    constant: str
    table: str
    long_text: str
    end: str = ";"
    comment: str = "//"


C_SYNTAX = Syntax("int main() {\n%s}", "double %s = %s", "double %s[] = {%s}", '"a\\\nb"')
SYNTAXES = {
    "c": C_SYNTAX,
    "cpp": C_SYNTAX._replace(constant="const auto %s = %s", long_text='R"(a\nb)"'),
    "rs": Syntax("fn main() {\n%s}", "let %s = %s", "let %s = [%s]", 'r#"a\nb"#'),
    "java": Syntax(
        "class B { public static void main(String[] a) {\n%s}}",
        "final double %s = %s",
        "double[] %s = {%s}",
        '"""\nb"""',
    ),
    "go": Syntax(
        "package main\nfunc main() {\n%s}", "%s := %s", "%s := []float64{%s}", "`a\nb`", ""
    ),
    "js": Syntax("function main() {\n%s}", "const %s = %s", "let %s = [%s]", "`a\nb`"),
    "py": Syntax("def main():\n%s", "%s = %s", "%s = [%s]", '"""a\nb"""', "", "#"),
}


def random_source(luck, syntax):
    """Return a bot with numbers in many places, and comments, strings and line ends."""
    comment, end = syntax.comment, syntax.end

    def number():
        return luck.choice(["3", "0.25", "17", "-4.5", "1e2", "250"])

    def statement(n):
        members = ", ".join(number() for _ in range(luck.choice([3, 14])))
        code = luck.choice(
            [
                f"score += {number()} * gold{n} - {number()} * risk[2]",
                f"score += dist < {(radius := luck.randrange(3, 9))} * {radius}",
                syntax.constant % (f"bonus{n}", number()) + f"{end}\n    score += bonus{n}",
                syntax.table % (f"pst{n}", members) + f"{end}\n    score += pst{n}[gold]",
                f'score += {number()} * size("é {comment} 1")',
                f"score += {number()} * (gold{n} +\n        {number()} * risk)",
                f"score += {number()} * gold{n} + size({syntax.long_text})",
                f"score += {number()} * gold{n} + "
                + ("\\\n risk" if comment == "#" else "\n risk"),
            ]
        )
        remark = luck.choice(["", "", " ", f"{comment}x", f"  {comment} 2 more; A 5; tune later"])
        return f"    {code}{end}{remark}\n"

    body = "".join(map(statement, range(luck.randrange(9)))) + f"    score += 0.7 * food{end}\n"
    return (syntax.program % body).replace("\n", luck.choice(["\n", "\r\n"])).encode()


def without_comments(source, suffix):
    """Strip a source without the product's lexer: by Python's parser, or by keeping its strings."""
    if suffix == "py":
        return ast.dump(ast.parse(source))
    pieces = rb'(?s)(""".*?"""|".*?"|`.*?`)| *(?:/\*.*?\*/ *|//[^\r\n]*)| +(?=\r?\n)'
    return re.sub(pieces, rb"\1", source)


@pytest.mark.parametrize("suffix", SYNTAXES)
@pytest.mark.parametrize("seed", range(8))
def test_writing_adds_only_comments_and_a_second_time_nothing(study, no_games, seed, suffix):
    luck = random.Random(f"{suffix} {seed}")
    source = study.with_name(f"bot.{suffix}")
    source.write_bytes(before := random_source(luck, SYNTAXES[suffix]))
    study.write_text(STUDY.replace("bot.py", source.name))
    limit = luck.choice([1, 3, 50])
    result = tuner.mark(study, write=True, limit=limit, jobs=1)
    after = source.read_bytes()
    assert after != before and 0 < len(result.proposed) <= limit
    assert without_comments(after, suffix) == without_comments(before, suffix)
    assert not tuner.mark(study, write=True, limit=limit, jobs=1).proposed
    assert source.read_bytes() == after
