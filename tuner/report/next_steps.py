"""Say what to do after a study, with a command for each step."""

import json
import math
import shlex
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count
from typing import NamedTuple

from tuner.core.files import DEFAULT_DB, file_stem
from tuner.core.params import Param
from tuner.core.wording import counted, name_list
from tuner.report.wording import kept_defaults, run_command
from tuner.stats.bounds import critical_value
from tuner.store.log import Log
from tuner.store.runs import Run, find_run
from tuner.study.runs.budget import EARLY_CONFIRM_GAMES, LONGER_EVERY, MAX_GAMES
from tuner.study.runs.confirmation import stage_alpha
from tuner.study.runs.detectable import POWER, standard_errors_needed
from tuner.study.runs.lifecycle import stored_run
from tuner.study.runs.setup_records import SetupRecord
from tuner.study.runs.study_records import StudyRequest, StudyStage
from tuner.study.tuning.outcome.commands import NO_FILE, TuneCommand
from tuner.study.tuning.outcome.edges import has_hard_limits, wider_ranges
from tuner.study.tuning.outcome.studies import Study

MAX_GROWTH = 20
"""No confirmation is advised that takes more than so many times the study's games."""


class Step(NamedTuple):
    """One piece of advice, with the command that follows it, if there is one."""

    advice: str
    command: str = ""


def next_steps(study: Study, mattering: Sequence[str] = ()) -> list[Step]:
    """Return the steps, the most useful first.

    `mattering` names the parameters with a detected effect, if the caller has fitted those.
    """
    if study._database.path is None:
        return []
    with stored_run(study._database, study.name) as run:
        advisor = _Advisor(study, run)
        if study.verdict is None:
            return advisor.go_on()
        if study.longer and study.confirmation and study.longer.overturns(study.confirmation):
            return advisor.play_longer()
        if study.reason and study.verdict != "improved" and not kept_defaults(study):
            return advisor.check()
        first = advisor.use() if study.verdict == "improved" else advisor.play_more()
        if study.verdict == "worse":
            return first
        return [*first, *advisor.widen(), *advisor.freeze(mattering)]


class _Advisor:
    """Words the steps for one study. Each method returns none where its step does not apply."""

    def __init__(self, study: Study, run: Run) -> None:
        self._study, self._run = study, run
        label = study._database.label
        db = None if label == DEFAULT_DB else label
        self._tune = TuneCommand.of(
            run.name, StudyRequest.of(run), StudyStage.last_search(run)
        ).changed({"db": db})
        self._is_game_name = study.source == study.game and has_hard_limits(run)

    def go_on(self) -> list[Step]:
        study = self._study
        advice = f"Play the other {counted(max(study.budget - study.games, 0), 'game')}."
        if not study.stages[-1].searches:
            return [Step(advice, self._command("resume"))]
        if self._tune.custom_sampler:
            return [Step(advice, str(self._tune))]
        return [
            Step(advice, self._command("resume")),
            Step("Or end the search now, and confirm what it has found.", self._command("finish")),
        ]

    def check(self) -> list[Step]:
        advice = "Keep the defaults, and check the set-up before you play more."
        if self._study.source == NO_FILE or self._is_game_name:
            return [Step(advice)]
        return [Step(advice, shlex.join(["tuner", "check", self._study.source]))]

    def use(self) -> list[Step]:
        if SetupRecord.of(self._run).bot_table.source:
            use = Step("Write the values into your bot.", self._command("export", "--write"))
        else:
            use = Step("Print the values, to put them into your bot.", self._command("export"))
        if len(self._study.space) == 1:
            return [use]
        return [use, Step("See which changes brought the gain.", self._command("importance"))]

    def play_longer(self) -> list[Step]:
        return [
            Step(
                "Keep the defaults. For values that hold in longer searches, start a new study "
                "with a higher limit under [game]."
            )
        ]

    def play_more(self) -> list[Step]:
        """Advise enough further games to settle the verdict, or else a longer search."""
        study, needed = self._study, self._games_to_settle()
        if needed > MAX_GROWTH * study.budget:
            total = 4 * study.budget
            advice = (
                "Keep the defaults. There is no sign of a gain that a longer confirmation could "
                f"settle, but {total - study.budget:,} more games may find better values."
            )
            command = str(self._tune.changed({"games": total, "confirm": None}))
        else:
            block = len(Log(self._run).confirmation(len(study.stages) - 1).seatings)
            more = _round_up(max(needed, EARLY_CONFIRM_GAMES), block)
            total, command = study.budget + more, self._command("confirm", "--games", str(more))
            advice = (
                f"Keep the defaults for now, and play {more:,} more games to settle the verdict. "
                f"If the gain is as large as it looks, the chance to show it is about {POWER:.0%}."
            )
        return [Step(advice, command if total <= MAX_GAMES else "")]

    def widen(self) -> list[Step]:
        study, wider = self._study, wider_ranges(self._run)
        if not wider:
            return []
        command = self._follow_up("wider")
        ranges = ", ".join(f"{p.name} from {p.low:.12g} to {p.high:.12g}" for p in wider)
        if not has_hard_limits(self._run):
            advice = (
                "Better values may lie beyond the edge of a range. If your bot can take them, "
                f"declare these wider ranges: {ranges}. Then search on from the values found."
            )
            return [Step(advice, str(command))]
        # [params] would otherwise narrow the search to the parameters that it lists.
        command = command.changed({"only": ",".join(param.name for param in study.space)})
        advice = "Better values may lie beyond the edge of a range. "
        if not self._is_game_name:
            advice += f"Under [params], give {ranges}. Then search on from the values found."
            return [Step(advice, str(command))]
        path = f"{file_stem(str(command.options['name']))}.toml"
        lines = ["[game]", f"name = {json.dumps(study.game)}", "[params]", *map(_entry, wider)]
        write = "\n".join([f"cat > {shlex.quote(path)} <<'END'", *lines, "END"])
        advice += f"Give {ranges} in a study file, and search on from the values found."
        return [Step(advice, f"{write}\n{replace(command, source=path)}")]

    def freeze(self, mattering: Sequence[str]) -> list[Step]:
        study = self._study
        idle = [param.name for param in study.space if param.name not in mattering]
        if not (mattering and idle):
            return []
        is_better = study.verdict == "improved"
        changes: dict[str, object] = {"only": ",".join(mattering)}
        if not is_better:  # From the same start, the same seed would repeat this study's games.
            changes |= {"from": self._tune.options.get("from"), "seed": study.seed + 1}
        advice = (
            f"The search detected no effect of {name_list(idle)}, though more games might. "
            f"Freeze {'it' if len(idle) == 1 else 'them'} "
            f"{'as recommended' if is_better else 'unchanged'}, and spend a new study's games on "
            f"{name_list(mattering)}."
        )
        return [Step(advice, str(self._follow_up("fewer").changed(changes)))]

    def _games_to_settle(self) -> float:
        """Return the further games that would confirm the measured gain, at the next level."""
        gain = self._study.confirmation
        if gain is None or gain.elo <= 0 or gain.elo_low is None:
            return math.inf
        error = (gain.elo - gain.elo_low) / critical_value(1 - gain.confidence)
        needed = standard_errors_needed(stage_alpha(len(self._study.stages), is_pooled=True))
        more = gain.games * ((error * needed / gain.elo) ** 2 - 1)
        return more * LONGER_EVERY / (LONGER_EVERY - 1) if self._study.longer else more

    def _follow_up(self, suffix: str) -> TuneCommand:
        """Return the command for a study of this size that starts from this one's values."""
        name = self._study.name
        names = chain([f"{name}-{suffix}"], (f"{name}-{suffix}-{number}" for number in count(2)))
        free = next(new for new in names if find_run(self._run.database, new) is None)
        return self._tune.changed({"name": free, "from": f"@{name}", "confirm": None})

    def _command(self, verb: str, *flags: str) -> str:
        return run_command(verb, self._study.name, self._study._database.label, *flags)


def _round_up(games: float, block: int) -> int:
    """Round up to two significant digits, and then to whole blocks."""
    unit = 10 ** max(math.floor(math.log10(games)) - 1, 0)
    return math.ceil(math.ceil(games / unit) * unit / block) * block


def _entry(param: Param) -> str:
    return f"{param.name} = {{ low = {param.low}, high = {param.high} }}"
