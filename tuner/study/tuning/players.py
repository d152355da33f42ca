"""The players of a study's contests, for playing them and for replaying a game."""

from collections.abc import Sequence

from tuner.core.params import Values
from tuner.core.players import Player
from tuner.search.interface import Pairing
from tuner.store.log import Log, LoggedContest
from tuner.store.runs import Run
from tuner.study.config.setup import Setup
from tuner.study.tuning.builds import cheapened
from tuner.study.tuning.field_shares import Part
from tuner.study.tuning.history import logged_pairings
from tuner.study.tuning.spec import StudySpec, stored_spec


def study_players(run: Run, setup: Setup, contest: LoggedContest) -> Sequence[Player]:
    """Return the players of a stored study's contest, given the study's stored set-up."""
    spec = stored_spec(run, setup)
    if contest.purpose == "search":
        (logged,) = logged_pairings([contest])
        return search_players(cheapened(spec), logged.pairing, logged.parts.get(contest.id))
    return arm_players(spec, Log(run).confirmation(contest.stage).subject["params"], contest)


def search_players(spec: StudySpec, pairing: Pairing, part: Part | None) -> Sequence[Player]:
    """Return a contest's two probes, or its probe and one or all of the reference players."""
    probe = spec.candidate(dict(pairing.first), "probe")
    if pairing.second is not None:
        return (probe, spec.candidate(dict(pairing.second), "probe"))
    if part is not None:
        return (probe, spec.reference[part.opponent])
    return (probe, *spec.reference)


def arm_players(spec: StudySpec, values: Values, contest: LoggedContest) -> Sequence[Player]:
    """Return the recommended values, the defaults, and the opponents of a confirmation or check."""
    arms = (spec.candidate(dict(values), "recommended"), spec.defaults)
    if contest.purpose == "pool":
        return (*arms, spec.setup.registry.built_in[contest.names[2]])
    return (*arms, *spec.opponents)
