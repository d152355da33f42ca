"""Let C and C++ read their marked values at start. It takes GCC's or Clang's extensions.

Each marked number becomes a field of a global, which a function fills before any of the user's
code runs. Global constants are then filled in the order in which they need each other, and still
before the user's own initialisers, which may rely on them from any file.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import PurePath

from tuner.external.bots.markers.declarations import find_declaration
from tuner.external.bots.one_build.source import (
    UNSET,
    VARIABLE,
    Constant,
    Dependents,
    EditedFile,
    one_line,
    statements_round,
)

FIRST_PRIORITY = 101
"""The earliest that a constructor may ask for. Lower ones are the system's."""
_CONSTANT = frozenset({"constexpr", "consteval", "constinit"})
_UNITS = (".c", ".cc", ".cpp", ".cxx", ".c++")
_PLAIN_TYPES = frozenset({"int", "long", "short", "unsigned", "float", "double", "static_cast"})

# No header is included: the user's file may define macros before its own first one.
# The `.` of a field is an error in `#if`, where a plain name would count as 0.
_READER = """\
#ifndef {tag}_h
#define {tag}_h
#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#else
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wnarrowing"
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wpedantic"
#endif
#define TUNER_TEXT(text) #text
#define TUNER_LABEL(prefix, name) __asm__(TUNER_TEXT(prefix) name)
char *{tag}_getenv(const char *) TUNER_LABEL(__USER_LABEL_PREFIX__, "getenv");
double {tag}_float(const char *, char **) TUNER_LABEL(__USER_LABEL_PREFIX__, "strtod");
unsigned long long {tag}_int(const char *, char **, int)
    TUNER_LABEL(__USER_LABEL_PREFIX__, "strtoull");
int {tag}_print(int, const char *, ...) TUNER_LABEL(__USER_LABEL_PREFIX__, "dprintf");
struct {tag}_values {{ {fields} }};
__attribute__((weak, visibility("hidden"))) struct {tag}_values {tag};
__attribute__((constructor({priority}))) static void {tag}_read(void) {{
    char *text = {tag}_getenv("{variable}");
    int skipped = 0;
    if (!text) {{ {tag}_print(2, "{unset}\\n"); __builtin_exit(70); }}
    while (skipped++ < {first}) {tag}_float(text, &text);
    {reads}
}}
#endif
#line 1
"""
# The compiler must not see where the pointer leads. An equal value may lie in read-only memory.
_FILL = one_line("""{{
    __typeof__({name}) tuner_new {value}; void *tuner_old = (void *)&{name};
    __asm__ volatile("" : "+r"(tuner_old));
    if (__builtin_memcmp(tuner_old, (const void *)&tuner_new, sizeof tuner_new))
        __builtin_memcpy(tuner_old, (const void *)&tuner_new, sizeof tuner_new);
}}""")


def rewrite(sources: Sequence[EditedFile]) -> Dependents:
    suffixes = {PurePath(source.path).suffix for source in sources}
    is_c = ".c" in suffixes and suffixes <= {".c", ".h", ".inc"}
    dependents = Dependents.find(sources, _constants_round)
    for source in sources:
        _read_slots(source)
    early: set[Constant] = set()
    levels = dependents.levels()
    for constant in sorted(levels, key=levels.__getitem__):
        needs = dependents.needs[constant]
        if constant.kind == "function":
            _replace_words(constant, _CONSTANT, "inline")
        if constant.kind != "variable":
            early.add(constant)
        elif is_c:
            _fill_in_c(constant, levels[constant], sources)
        else:
            if early.issuperset(needs) and _can_be_early(constant, needs, sources):
                early.add(constant)
                _fill_early(constant, levels[constant], "__is_trivially_copyable(__typeof__({}))")
            _initialise_at_run_time(constant)
    for constant in levels:
        if is_c and constant.kind == "variable" and _is_stored(constant):
            _keep_static_value(constant, {need.name for need in dependents.needs[constant]})
    return dependents


def count_units(paths: Iterable[str]) -> int:
    """Count the files that are compiled apart, which headers are not."""
    return sum(PurePath(path).suffix in _UNITS for path in paths)


def _read_slots(source: EditedFile) -> None:
    if not (slots := list(source.slots.values())):
        return
    tag = source.tag
    source.load_slots(lambda slot: f"+{tag}.v{slot.place}", "({} ? {} : {})".format)
    reads = {True: f"{tag}_float(text, &text)", False: f"{tag}_int(text, &text, 10)"}
    source.top = _READER.format(
        tag=tag,
        fields=" ".join(f"__typeof__({slot.literal}) v{slot.place};" for slot in slots),
        reads=" ".join(f"{tag}.v{slot.place} = {reads[slot.is_float]};" for slot in slots),
        first=slots[0].place,
        priority=FIRST_PRIORITY,
        variable=VARIABLE,
        unset=UNSET,
    )


def _constants_round(source: EditedFile, at: int) -> Iterator[Constant]:
    code = source.code
    if directive := code.directive(at):
        if code[directive.start + 1].text == "define" and at > directive.start + 2:
            name = code[directive[2]].text
            yield Constant(source, name, "macro", directive, directive[:3], directive[3:])
        return
    for statement, block in statements_round(code, at):
        outer = list(code.outermost(statement))
        texts = source.texts(outer)
        is_assigned = "=" in texts and "operator" not in texts
        if block is None or is_assigned:
            yield from _variables(source, statement, at, block)
        elif "(" in texts[1:] and "if" not in texts and not _CONSTANT.isdisjoint(texts):
            name = texts[texts.index("(", 1) - 1]
            yield Constant(source, name, "function", statement, statement, block)


def _variables(
    source: EditedFile, statement: range, at: int, body: range | None
) -> Iterator[Constant]:
    """Yield the variable whose value holds a token, unless it is a plain local or field.

    `body` is that of a lambda, with which the statement ends.
    """
    code = source.code
    commas = [
        place
        for place in code.outermost(statement)
        if code[place].text == "," and code[place + 2].text in ("=", "[")
    ]
    parts = [range(a + 1, b) for a, b in pairwise([statement.start - 1, *commas, statement.stop])]
    first = find_declaration(code, parts[0])
    found = find_declaration(code, next((part for part in parts if at in part), parts[-1]))
    if not found or not (body or at in found.value):
        return
    head = range(statement.start, first.head.stop if first else parts[0].stop)
    words, place = set(source.texts(head)), _place(source, statement)
    if place != "file" and words.isdisjoint({"const", "static", *_CONSTANT}):
        return
    opener = code.parent[statement.start]
    scope = range(opener, code.partner.get(opener, 0)) if opener and place == "function" else None
    value = range(found.value.start, body.stop) if body else found.value
    yield Constant(source, found.name, "variable", statement, head, value, scope)


def _place(source: EditedFile, statement: range) -> str:
    """Return where a statement stands: in the `file`, a `class` or a `function`."""
    head = source.head_of(source.code.parent[statement.start])
    if not head or "namespace" in head or (head[0] == "extern" and "(" not in head):
        return "file"
    is_class = not {"struct", "class", "union"}.isdisjoint(head)
    return "class" if is_class and ("(" not in head or "alignas" in head) else "function"


def _is_stored(constant: Constant) -> bool:
    """Return whether a variable lasts for the whole run."""
    is_static = "static" in constant.source.texts(constant.head)
    return is_static or _place(constant.source, constant.statement) == "file"


def _replace_words(constant: Constant, words: frozenset[str], new: str) -> None:
    source = constant.source
    has_new = new in source.texts(constant.head)
    for at in constant.head:
        if source.code[at].text in words:
            source.replaced[at] = "" if has_new else new


def _initialise_at_run_time(constant: Constant) -> None:
    """Make a C++ constant an ordinary `const`, with the same type and linkage."""
    source, head = constant.source, constant.head
    words, place = source.texts(head), _place(source, constant.statement)
    _replace_words(constant, _CONSTANT, "")
    if "constexpr" in words and constant.name in words and ("*" in words or "const" not in words):
        source.before[head[words.index(constant.name)]] = " const "
    if place == "class" and "static" in words and "inline" not in words:
        source.replaced[head[words.index("static")]] = "static inline"
    is_table = source.code[constant.value.start].text == "{"
    is_fixed = "constexpr" in words or not constant.words()
    if place == "function" and is_table and is_fixed and "static" not in words:
        source.before[head.start] = "static "  # Else each call would fill it again.


def _can_be_early(constant: Constant, needs: list[Constant], sources: Sequence[EditedFile]) -> bool:
    """Return whether a C++ global's value can be computed before all others, and twice."""
    source, code = constant.source, constant.source.code
    words = source.texts(constant.head)
    is_whole = code[constant.statement[-1]].text == ";"
    if constant.scope or not is_whole or not _is_stored(constant):
        return False
    if "template" in words or "&" in words:
        return False
    # A member may be private, and then stays compiled in. In one file, its place is early enough.
    if "::" in words[-2:] and count_units(other.path for other in sources) < 2:
        return False
    if not _CONSTANT.isdisjoint(words):
        return True
    others = constant.words() - {need.name for need in needs} - _PLAIN_TYPES
    others -= {code[at].text for at in constant.value if _is_designator(source, at)}
    if "const" in words and not needs:  # A table of constructors, such as S(1, 2).
        others -= {code[at].text for at in constant.value if code[at + 1].text in ("(", "{")}
    return all(_is_plain_number(name, sources) for name in others)


def _is_designator(source: EditedFile, at: int) -> bool:
    """Return whether a token is the `x` of `{.x = 1}`."""
    return source.code[at - 1].text == "." and source.code[at - 2].text in ("{", ",")


def _is_plain_number(name: str, sources: Sequence[EditedFile]) -> bool:
    """Return whether some file defines this name as a number that the compiler knows."""
    for source in sources:
        for at in source.uses(name):
            code = source.code
            if code[at - 1].text == "define" and code[at + 1].kind == "number":
                return True
            if code[at - 1].text in ("{", ",") and "enum" in source.head_of(code.parent[at]):
                return True
            if code[at + 1].text == "=":
                words = source.texts(code.statement(at))
                is_number = code[at + 2].kind == "number" and code[at + 3].text == ";"
                if "constexpr" in words or ("const" in words and is_number):
                    return True
    return False


def _full_name(constant: Constant) -> str:
    """Return a variable's name as it is defined: `Eval::PAWN`."""
    words = constant.source.texts(constant.head)
    first = last = words.index(constant.name) if constant.name in words else 0
    while first > 1 and words[first - 1] == "::":
        first -= 2
    return "".join([*words[first:last], constant.name])


def _filling(constant: Constant) -> str:
    source = constant.source
    sign = "=" if source.code[constant.value.start - 1].text == "=" else ""
    return _FILL.format(name=_full_name(constant), value=sign + source.on_one_line(constant.value))


def _fill_early(constant: Constant, level: int, condition: str) -> None:
    source = constant.source
    source.after[constant.statement[-1]] += (
        f" __attribute__((constructor({FIRST_PRIORITY + 1 + level}), used)) static void "
        f"{source.tag}_{constant.value.start}(void) "
        f"{{ if ({condition.format(_full_name(constant))}) {_filling(constant)} }}"
    )


def _fill_in_c(constant: Constant, level: int, sources: Sequence[EditedFile]) -> None:
    """Drop a stored variable's `const` and fill it, since C has no initialisers at run time."""
    source = constant.source
    if not _is_stored(constant):
        return
    if constant.scope:
        done = f"{source.tag}_{constant.value.start}"
        filling = f" static char {done}; if (!{done}) {{ {_filling(constant)} {done} = 1; }}"
        source.after[constant.statement[-1]] += filling
    else:
        _fill_early(constant, level, "1")
    _drop_const(source, constant.head)
    if constant.scope:
        return
    for other in sources:
        for at in other.uses(constant.name):
            statement = other.code.statement(at)
            if other.code[statement.start].text == "extern" and other.code.parent[at] is None:
                _drop_const(other, range(statement.start, at))


def _drop_const(source: EditedFile, head: range) -> None:
    for at in reversed(head):
        if source.code[at].text == "*" and source.code.parent[at] == source.code.parent[head[0]]:
            return
        if source.code[at].text == "const":
            source.replaced[at] = ""


def _keep_static_value(constant: Constant, needs: set[str]) -> None:
    """Leave a C variable an initialiser of constants, which gives a table its size."""
    source = constant.source
    for at in constant.value:
        source.replaced.pop(at, None)
        if source.code[at].text in needs:
            source.replaced[at] = "1"
