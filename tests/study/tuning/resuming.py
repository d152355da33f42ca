"""Interrupts a study in the middle of its search, and resumes it."""

from unittest.mock import patch

import pytest

import tuner
from tuner.search.duel.search import DuelSearch


def resumed_after(rounds, source):
    """Return a study that was interrupted after so many rounds, and ended with more jobs."""
    tell, told = DuelSearch.tell, []

    def interrupt(*arguments):
        told.append(tell(*arguments))
        if len(told) == rounds:
            raise KeyboardInterrupt

    with patch.object(DuelSearch, "tell", interrupt), pytest.raises(KeyboardInterrupt):
        tuner.tune(source, name="cut", jobs=1)
    return tuner.tune(source, name="cut", jobs=2)
