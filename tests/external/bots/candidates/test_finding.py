import re
from pathlib import Path

import pytest

from tuner.external.bots.candidates import objections as why
from tuner.external.bots.candidates.commenting import markable
from tuner.external.bots.candidates.finding import find_candidates
from tuner.external.bots.candidates.ranges import last_turn
from tuner.external.bots.markers import MarkedProject

STUDIES = Path(__file__).resolve().parents[4] / "studies"
SUFFIXES = (".py", ".cpp", ".h", ".rs")
CPP = """\
const int TURN_MS = 45;
const int MAX_DEPTH = 6;
const int SLOTS = 40;
const int GOAL = 100;
const double OLD_WEIGHT = 0.4;
const double GREED = 0.35;
enum Kind { WALL = 3, FOOD = 7 };
int scores[SLOTS];
double unused_score(int a) { return a * 0.77; }
double evaluate(Unit u) {
    double score = scores[12] + u.gold * GREED + (u.gold >= GOAL) + MAX_DEPTH;
    if (elapsed() > 0.095 * TURN_MS) return score;
    if (u.kind == 5) score += u.flags & 6;
    for (int i = 0; i < 9; i++) score += 17 * u.food + WALL + FOOD;
    score -= 2.5 * u.distance;
    printf("%f", score * 1.5);
    if (u.dead) score -= 100000;
    return score;
}
int main() { return evaluate(Unit()); }
"""


def found_in(text, path="bot.py"):
    return find_candidates({path: text.encode()})


def in_function(*lines):
    return "def score(a, b):\n" + "".join(f"    {line}\n" for line in lines)


def ranges_of(text, path="bot.py"):
    candidates = found_in(text, path).candidates
    project = MarkedProject.parse({path: text.encode()})
    ranges = markable(project, candidates, last_turn(candidates))
    return {one.name: ends for one, ends in ranges.items()}


def test_weights_are_found_and_named():
    names = {one.name: one.value for one in found_in(CPP, "bot.cpp").candidates}
    assert names == {"GREED": 0.35, "SCORE_DISTANCE_WEIGHT": 2.5, "SCORE_FOOD_WEIGHT": 17}


def test_each_other_number_has_its_reason():
    assert {(one.value, one.why) for one in found_in(CPP, "bot.cpp").rejected} == {
        *[(45, why.TIME), (0.095, why.TIME), (6, why.EFFORT), (100, why.RULES)],
        *[(40, why.SIZE), (12, why.SIZE), (9, why.SIZE), (6, why.BITS), (1.5, why.PROTOCOL)],
        *[(0.4, why.UNUSED), (0.77, why.DEAD), (100000, why.EXTREME)],
        *[(3, why.CODE), (7, why.CODE), (5, why.CODE)],
    }


@pytest.mark.parametrize(
    ("lines", "sizes"),
    [
        (["return a.gold * 0.3 + a.hp < b.gold * 0.3 + b.hp"], [2]),
        (["if a.value * 0.8 > best:", "    best = a.value * 0.8"], [2]),
        (["value = a.gold * (70 - b.risk) / 70"], [2]),
        (["if risk > 4.5:", "    risk = 4.5"], [2]),
        (["near = a.dist < 7 * 7", "x = y = z", "far = b.range_to_enemy > 7 * 7"], [4]),
        (["if a.white_pair:", "    score += 30", "if a.black_pair:", "    score -= 30"], [2]),
        (["if a.doubled:", "    score -= 30", "if a.isolated:", "    score -= 30"], [1, 1]),
        (["value = a.gold * 0.5 + a.risk * 0.5", "return value > 0.5"], [1, 1, 1]),
    ],
)
def test_twins_are_tied_and_equal_numbers_are_not(lines, sizes):
    assert [len(one.places) for one in found_in(in_function(*lines)).candidates] == sizes


def test_ranges_follow_from_meaning_and_unread_keys_are_left_out():
    keys = {"discount": 0.4, "mining_end": 380, "hunting_end": 300, "norm": 4, "old_bonus": 9}
    uses = 'a * P["discount"] / P["norm"] + (b > P["mining_end"]) * (b > P["hunting_end"])'
    assert ranges_of(f"P = {keys}\n" + in_function(f"return {uses}")) == {
        "P_DISCOUNT": (0.0, 1.0),
        "MINING_END": (190, 380),
        "HUNTING_END": (150, 380),
        "P_NORM": (2, 16),
    }


RULE_BASED = """\
POD_RADIUS = 400.0
MAX_SPEED = 650.0
FRICTION_FACTOR = 0.85
WALL_GAP = 12.5
SLOW_FROM = 1300
def bounce(pod):
    return pod.gap < WALL_GAP
def go(pod, goal):
    x = goal.x - 3 * pod.vx
    y = goal.y - 3 * pod.vy
    pod.vx *= 0.9
    heading = pod.angle * 180.0 / math.pi
    if heading > 18:
        heading = 18
    if pod.cell < 64 and pod.lap > 2:
        return bounce(pod), POD_RADIUS, MAX_SPEED * FRICTION_FACTOR
    if pod.gap > 4500 or pod.left < SLOW_FROM:
        return x, y, heading
"""


def test_a_bot_of_plain_rules_gives_its_thresholds_and_not_the_games_physics():
    found = found_in(RULE_BASED).candidates
    assert {one.value: len(one.places) for one in found} == {1300: 1, 3: 2, 4500: 1}


def test_a_full_turn_is_no_weight_in_a_function_about_angles():
    text = "def angle_diff(score):\n    score -= 360.0\n    score -= 35.0\n    return score\n"
    assert [one.value for one in found_in(text + "angle_diff(a)\n").candidates] == [35]


def test_a_formula_in_the_printed_move_counts_but_not_one_in_a_message():
    text = in_function("print(a - 3 * b.vx, 100)", "print(a - 5 * b.vy, file=sys.stderr)")
    assert [one.value for one in found_in(text).candidates] == [3]


def test_tests_are_left_out_unless_they_are_all_there_is():
    text = in_function("return 0.3 * a.value").encode()
    files = dict.fromkeys(["src/lib.py", "src/test_lib.py", "tools/plot.py"], text)
    assert [one.file.path for one in find_candidates(files).candidates] == ["src/lib.py"]
    assert find_candidates({"test_bot.py": text}).candidates


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("bot.py", in_function("risk, bonus = 0.3, -0.4", "return a * risk + b * bonus")),
        ("bot.py", "(risk, bonus) = (0.3, -0.4)\n" + in_function("return a * risk + b * bonus")),
        ("bot.go", "func main() {\nrisk, bonus := 0.3, -0.4\nscore = a*risk + b*bonus\n}"),
        ("bot.go", "var risk, bonus float32 = 0.3, -0.4\nfunc main() {\nx = a*risk + b*bonus\n}"),
        ("bot.rs", "fn main() {\nlet (risk, bonus) = (0.3, -0.4);\nf(a * risk + b * bonus);\n}"),
        ("bot.js", "const [risk, bonus] = [0.3, -0.4];\nscore = a * risk + b * bonus;"),
    ],
)
def test_numbers_that_are_assigned_together_get_their_own_names(path, text):
    assert ranges_of(text, path) == {"RISK": (-0.3, 1.2), "BONUS": (-1.6, 0.4)}


@pytest.mark.parametrize(
    ("path", "lines"),
    [
        ("bot.c", ["#if 0", "#ifdef A", "#endif", "OFF;", "#else", "ON;", "#endif"]),
        ("bot.c", ["#if 1", "ON;", "#elif B", "OFF;", "#else", "OFF;", "#endif"]),
        ("bot.c", ["#if A", "ON;", "#elif (0)", "OFF;", "#endif"]),
        ("bot.java", ["if (false) {", "OFF;", "} else {", "ON;", "}"]),
        ("bot.cpp", ["if (0)", "OFF;", "ON;"]),
        ("bot.go", ["if false {", "OFF", "}", "ON"]),
        ("bot.py", ["if False:", "    f(a,", "b)", "    OFF", "else:", "    ON"]),
    ],
)
def test_code_that_is_switched_off_is_left_out(path, lines):
    text = "\n".join(lines).replace("OFF", "score += 0.7 * gold").replace("ON", "score -= 2.5 * hp")
    found = found_in(text, path)
    assert [one.value for one in found.candidates] == [2.5]
    assert {one.why for one in found.rejected if one.value == 0.7} == {why.DEAD}


def test_a_constant_that_only_switched_off_code_reads_is_left_out():
    text = "int BONUS = 5;\nint main() {\n#if 0\nscore += BONUS;\n#endif\n}"
    assert not found_in(text, "bot.c").candidates


def test_a_table_with_qualified_keys_gives_its_members():
    text = "VALUE = {Kind.PAWN: 100, Kind.ROOK: 500}\n" + in_function("return VALUE[a]")
    assert sorted(ranges_of(text).values()) == [(50, 200), (250, 1000)]


def test_a_weight_of_0_can_rival_the_others_in_its_formula():
    text = "RISK = 0.0\nBONUS = 0.0\nGREED = 30.0\n"
    text += in_function("value = GREED * a.gold - RISK * a.threats", "return value + BONUS * b")
    assert ranges_of(text) == {"RISK": (-120, 120), "BONUS": (-1, 1), "GREED": (-30, 120)}


def test_a_range_stays_within_its_type():
    text = "const int8_t BONUS = 90;\nint main() { return score + BONUS; }\n"
    assert ranges_of(text, "bot.c") == {"BONUS": (45, 127)}


def test_a_large_table_gets_a_scale_and_a_map_of_places_nothing():
    weights, mirror = [n * n % 23 - 4 for n in range(16)], list(range(15, -1, -1))
    text = f"PST = {weights}\nOTHER_SIDE = {mirror}\n" + in_function("return PST[OTHER_SIDE[a]]")
    assert ranges_of(text) == {"PST": (0.5, 2)}


def test_the_markers_of_the_example_bots_are_found_without_them():
    marked, found = set(), set()
    for folder in STUDIES.iterdir():
        files = {str(p): p.read_bytes() for p in folder.rglob("*") if p.suffix in SUFFIXES}
        files = {path: text for path, text in files.items() if "referee" not in path}
        marked |= {(m.file, m.line) for m in MarkedProject.parse(files).markers}
        bare = {p: re.sub(rb"/\* tune.*?\*/|(//|#) tune.*", b"", t) for p, t in files.items()}
        found |= {(one.file.path, one.line) for one in find_candidates(bare).candidates}
    assert len(marked & found) >= 0.9 * len(marked) > 0
