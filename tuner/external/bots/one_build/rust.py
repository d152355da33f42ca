"""Let Rust read its marked values at start. It takes Rust 1.82, for `safe static`.

A `const` becomes a foreign static, which is used like a constant but is never folded. Its memory
is in the same file, and is filled before `main`.
"""

import re
from collections.abc import Iterator, Sequence

from tuner.external.bots.one_build.source import (
    UNSET,
    VARIABLE,
    Constant,
    Dependents,
    EditedFile,
    Slot,
    one_line,
    statements_round,
)

_FILLED_AT_START = one_line("""
#[allow(warnings)] const _: () = {{
    #[unsafe(no_mangle)]
    static mut {symbol}: ::std::mem::MaybeUninit<{kind}> = ::std::mem::MaybeUninit::uninit();
    #[unsafe(no_mangle)] unsafe extern "C" fn {symbol}_fill() {{ unsafe {{
        static mut TUNER_DONE: bool = false;
        if TUNER_DONE {{ return }}
        TUNER_DONE = true;
        {needs}
        let tuner_new: {kind} = {value};
        (&raw mut {symbol}).write(::std::mem::MaybeUninit::new(tuner_new));
    }} }}
    #[used]
    #[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
    #[cfg_attr(not(target_os = "macos"), unsafe(link_section = ".init_array"))]
    static TUNER_START: unsafe extern "C" fn() = {symbol}_fill;
}};""")
_READ = one_line("""{{
    let text = ::std::env::var("{variable}").unwrap_or_else(|_| {{
        eprintln!("{unset}"); ::std::process::exit(70)
    }});
    let words: ::std::vec::Vec<&str> = text.split(' ').skip({first}).collect();
    ::std::array::from_fn(|at| words[at].parse().unwrap_or_default())
}}""")
_STRICT_LINT = re.compile(r"(?<=#!\[)(?:deny|forbid)")
_TYPES = {True: "f64", False: "i128"}


def rewrite(sources: Sequence[EditedFile]) -> Dependents:
    dependents = Dependents.find(sources, _constants_round)
    for source in sources:
        _read_slots(source)
        source.text = _STRICT_LINT.sub(lambda level: "warn".ljust(len(level[0])), source.text)
    members = [c for c in dependents.groups if c.kind == "variable" and _is_member(c)]
    for name in {member.name for member in members}:
        for source in sources:
            for at in source.uses(name):
                if source.code[at - 1].text == "::":
                    source.replaced[at] = f"{name}()"
    for constant in dependents.groups:
        source = constant.source
        if constant.kind == "function":
            source.replaced[constant.head[source.texts(constant.head).index("const")]] = ""
        elif constant in members:
            _make_function(constant)
        else:
            _make_static(constant, _fills_before(constant, dependents, set()))
    return dependents


def _read_slots(source: EditedFile) -> None:
    if not (slots := list(source.slots.values())):
        return

    def load(slot: Slot) -> str:
        """Write a slot's value beside its literal in an array, which gives it the same type."""
        kind = _TYPES[slot.is_float]
        table = f"safe static {source.tag}_{kind}: [{kind}; {len(slots)}];"
        value = f"{source.tag}_{kind}[{slot.place - slots[0].place}]"
        return f'[{slot.literal}, {{ unsafe extern "C" {{ {table} }} {value} as _ }}][1usize]'

    source.load_slots(load, "if {} {{ {} }} else {{ {} }}".format)
    read = _READ.format(variable=VARIABLE, unset=UNSET, first=slots[0].place)
    source.bottom = "\n" + "\n".join(
        _FILLED_AT_START.format(
            symbol=f"{source.tag}_{kind}", kind=f"[{kind}; {len(slots)}]", needs="", value=read
        )
        for kind in _TYPES.values()
    )


def _constants_round(source: EditedFile, at: int) -> Iterator[Constant]:
    code = source.code
    for statement, block in statements_round(code, at):
        outer = list(code.outermost(statement))
        texts = source.texts(outer)
        keyword = next((i for i, text in enumerate(texts) if text in ("const", "static")), None)
        if keyword is None or not {"pub", "("}.issuperset(texts[:keyword]):
            continue
        if block and "fn" in texts and "=" not in texts:
            name = texts[texts.index("fn") + 1]
            yield Constant(source, name, "function", statement, statement, block)
        elif "=" in texts and ":" in texts and at > (sign := outer[texts.index("=")]):
            following = code.outermost(range(sign, len(code.tokens)))
            end = next((place for place in following if code[place].text == ";"), sign)
            head, whole = range(statement.start, sign), range(statement.start, end + 1)
            name = texts[texts.index(":") - 1]
            yield Constant(source, name, "variable", whole, head, range(sign + 1, end))


def _is_member(constant: Constant) -> bool:
    source = constant.source
    head = source.head_of(source.code.parent[constant.statement.start])
    return "impl" in head and "fn" not in head


def _parts(constant: Constant) -> tuple[int, range]:
    """Return the token `const` or `static`, and the tokens of the type."""
    outer = list(constant.source.code.outermost(constant.head))
    texts = constant.source.texts(outer)
    keyword = next(at for at, text in zip(outer, texts, strict=True) if text in ("const", "static"))
    return keyword, range(outer[texts.index(":")] + 1, constant.head.stop)


def _symbol(constant: Constant) -> str:
    return f"{constant.source.tag}_{constant.value.start}"


def _fills_before(constant: Constant, dependents: Dependents, seen: set[Constant]) -> list[str]:
    """Return the symbols that must be filled before a constant's value is computed."""
    source = constant.source
    symbols = [f"{source.tag}_{kind}" for kind in _TYPES.values() if source.slots]
    for needed in dependents.needs[constant]:
        if needed.kind == "variable" and not _is_member(needed):
            symbols.append(_symbol(needed))
        elif needed not in seen:
            symbols += _fills_before(needed, dependents, seen | {needed})
    return list(dict.fromkeys(symbols))


def _make_function(constant: Constant) -> None:
    """Turn a constant of an `impl`, which cannot hold a static, into a function."""
    source, (keyword, kind) = constant.source, _parts(constant)
    source.before[constant.statement.start] = "#[inline(always)] #[allow(non_snake_case)] "
    source.replaced |= {keyword: "fn", kind.start - 1: "() ->", constant.head.stop: "{"}
    source.replaced[constant.value.stop] = "}"


def _make_static(constant: Constant, needs: Sequence[str]) -> None:
    source, (keyword, kind) = constant.source, _parts(constant)
    symbol, is_mutable = _symbol(constant), source.code[keyword + 1].text == "mut"
    kind_text = source.on_one_line(kind)
    value = source.on_one_line(constant.value).strip()
    if value.startswith("&"):  # A constant's reference lasts for ever.
        value = f"::std::boxed::Box::leak(::std::boxed::Box::new({value[1:]}))"
        kind_text = kind_text if "'" in kind_text else kind_text.replace("&", "&'static ")
    kind_text = kind_text.replace("&str", "&'static str")
    calls = " ".join(f'unsafe extern "C" {{ fn {need}_fill(); }} {need}_fill();' for need in needs)
    declared = (
        f"{source.on_one_line(range(constant.statement.start, keyword))} "
        f"{'static mut' if is_mutable else 'safe static'} {constant.name}: {kind_text};"
    )
    source.replace(
        constant.statement,
        f'#[allow(warnings)] unsafe extern "C" {{ #[link_name = "{symbol}"] {declared} }}'
        + _FILLED_AT_START.format(symbol=symbol, kind=kind_text, needs=calls, value=value),
    )
