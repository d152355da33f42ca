"""Everything public documents its arguments and its result."""

import inspect
import re

import pytest
from optuna.samplers import BaseSampler

import tuner
from tuner.search.duel import DuelSampler

PUBLIC = [*(getattr(tuner, name) for name in tuner.__all__), DuelSampler]
CLASSES = [each for each in PUBLIC if inspect.isclass(each)]
FUNCTIONS = [each for each in PUBLIC if inspect.isfunction(each)]
METHODS = {
    f"{owner.__name__}.{name}": getattr(owner, name)
    for owner in CLASSES
    for name, method in inspect.getmembers(owner, inspect.isfunction)
    if not name.startswith("_")
    and method.__module__.startswith("tuner.")
    and not hasattr(BaseSampler, name)  # Only Optuna calls these, and it documents them.
}
CALLABLES = {function.__name__: function for function in FUNCTIONS} | METHODS
BUILT_BY_USERS = [tuner.Outcome, DuelSampler]


def documented(thing, heading):
    """The names that one section of its docstring explains."""
    section = re.search(rf"^{heading}:\n((?: +.*\n?)+)", inspect.getdoc(thing) or "", re.MULTILINE)
    return re.findall(r"^    \**(\w+): \S", section[1], re.MULTILINE) if section else []


def arguments(thing):
    return [name for name in inspect.signature(thing).parameters if name != "self"]


@pytest.mark.parametrize("name", CALLABLES)
def test_each_argument_and_the_result_are_documented(name):
    function = CALLABLES[name]
    assert documented(function, "Args") == arguments(function)
    if inspect.signature(function).return_annotation is not None:
        assert "\nReturns:\n" in (inspect.getdoc(function) or "")


@pytest.mark.parametrize("function", FUNCTIONS)
def test_each_function_documents_its_errors(function):
    assert "InputError" in documented(function, "Raises")


@pytest.mark.parametrize("owner", BUILT_BY_USERS)
def test_each_argument_of_a_constructor_is_documented(owner):
    names = documented(owner, "(?:Args|Attributes)") or documented(owner.__init__, "Args")
    assert names == arguments(owner)


@pytest.mark.parametrize("owner", CLASSES)
def test_each_class_has_a_docstring_of_its_own(owner):
    assert owner.__doc__ and not owner.__doc__.startswith(f"{owner.__name__}(")
