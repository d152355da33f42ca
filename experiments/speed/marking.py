"""Time the search for candidates in 50,000 lines of C++ and of Python, beside lexing them alone."""

import random
import time

from tuner.external.bots.candidates.finding import find_candidates
from tuner.external.bots.markers.tokens import read_tokens
from tuner.project.rules import language_of

FILES, LINES = 100, 500
FUNCTIONS = {
    "cpp": """\
const int BONUS_{n} = {whole};
double score_{n}(const State& state, int depth) {{
    double total = score_{previous}(state, depth - 1);  // Start from the simpler estimate.
    for (const Unit& unit : state.units) {{
        if (unit.owner != state.me) continue;
        total += {real} * unit.health - distance(unit, state.base);
    }}
    if (state.cells[{whole}].is_free()) total += BONUS_{n};
    return total;
}}
""",
    "py": """\
BONUS_{n} = {whole}
def score_{n}(state, depth):
    total = score_{previous}(state, depth - 1)  # Start from the simpler estimate.
    for unit in state.units:
        if unit.owner != state.me:
            continue
        total += {real} * unit.health - distance(unit, state.base)
    if state.cells[{whole}].is_free():
        total += BONUS_{n}
    return total
""",
}


def make_project(suffix: str) -> dict[str, bytes]:
    luck, template = random.Random(1), FUNCTIONS[suffix]
    each = LINES // template.count("\n")
    functions = [
        template.format(n=n, previous=n - 1, whole=luck.randrange(2, 500), real=luck.random())
        for n in range(1, FILES * each + 1)
    ]
    return {
        f"src/part{file}.{suffix}": "".join(functions[file * each : (file + 1) * each]).encode()
        for file in range(FILES)
    }


def main() -> None:
    for suffix in FUNCTIONS:
        files = make_project(suffix)
        started = time.process_time()
        for path, content in files.items():
            read_tokens(content.decode(), language_of(path))
        lexed = time.process_time()
        candidates = find_candidates(files).candidates
        lexing, finding = lexed - started, time.process_time() - lexed
        print(
            f"{FILES * LINES:,} lines of .{suffix}: {len(candidates):,} candidates in "
            f"{finding:.1f} s of CPU time, {finding / lexing:.1f} times that of the lexer alone"
        )


if __name__ == "__main__":
    main()
