"""The colours, fonts and label helpers of all figures.

They are set on each artist, so the user's matplotlib settings do not change.
"""

import re
import textwrap
from collections.abc import Sequence
from functools import cache
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties, get_font_names
from matplotlib.textpath import text_to_path

from tuner.report.figures.plot_data import Tone

INK, QUIET, RULE, GRID = "#1c2430", "#5b6575", "#aab1bc", "#e8ebef"
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6f4e9c", "#333333")
"""Mostly Okabe and Ito's, which colour-blind readers can tell apart."""
MARKERS = "osD^vPX"
TONES = {"good": "#00805d", "bad": "#c2410c", "muted": "#8b94a2"}
NORMAL, TICK, SMALL = 10.0, 9.0, 8.5
"""Font sizes, in points."""
LONGEST_LABEL = 36
CJK_FONTS = ("Noto Sans CJK JP", "Noto Sans CJK SC", "WenQuanYi Zen Hei", "Arial Unicode MS")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def color(tone: Tone) -> str:
    return PALETTE[tone % len(PALETTE)] if isinstance(tone, int) else TONES[tone]


def marker(tone: Tone) -> str:
    return MARKERS[tone % len(MARKERS)] if isinstance(tone, int) else MARKERS[0]


def font(size: float = NORMAL, ink: str = INK) -> dict[str, Any]:
    """Return the keywords that draw a text as written, and never as mathtext or TeX."""
    plain = {"parse_math": False, "usetex": False}
    return {"fontsize": size, "color": ink, "fontfamily": _families(), **plain}


def shorten(text: str, longest: int = LONGEST_LABEL) -> str:
    """Cut text to one printable line, in the middle: long names mostly differ at their ends."""
    text = _UNPRINTABLE.sub("\ufffd", text)
    if len(text) <= longest:
        return text
    head = (longest - 1) // 2
    return f"{text[:head]}\u2026{text[head + 1 - longest :]}"


def wrap(text: str, letters: int) -> str:
    """Wrap text to lines of at most so many letters, shortening any word that is longer."""
    words = [shorten(word, min(letters, 48)) for word in text.split(" ")]
    return textwrap.fill(" ".join(words), letters, max_lines=6, placeholder=" \u2026")


def text_width(text: str, size: float, weight: Any = "normal") -> float:
    """Return the width of the text's longest line."""
    properties = FontProperties(family=_families(), size=size, weight=weight)
    measure = text_to_path.get_text_width_height_descent
    return max((measure(line, properties, False)[0] for line in text.splitlines()), default=0) / 72


def distinct_labels(texts: Sequence[str], longest: int = LONGEST_LABEL) -> list[str]:
    """Shorten labels, and number those that would then look the same."""
    originals: dict[str, list[str]] = {}
    for text in dict.fromkeys(texts):
        originals.setdefault(shorten(text, longest), []).append(text)
    numbered = {
        text: label if len(alike) == 1 else f"{label} ({number})"
        for label, alike in originals.items()
        for number, text in enumerate(alike, 1)
    }
    return [numbered[text] for text in texts]


def frame(ax: Axes, grid: str | None) -> None:
    """Style a panel's border and ticks, with grid lines for the axis `grid`, if any."""
    ax.set_facecolor("white")
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(RULE)
    ax.tick_params(color=RULE, labelcolor=INK, labelsize=TICK, length=3)
    ax.set_axisbelow(True)
    ax.grid(False)
    if grid:
        (ax.xaxis if grid == "x" else ax.yaxis).grid(True, color=GRID, linewidth=0.8)


def legend(owner: Any, entries: Sequence[tuple[str, Artist]], **where: Any) -> None:
    """Add a legend. Labels go in afterwards, as matplotlib drops those that start with `_`."""
    if not entries:
        return
    handles = [handle for _, handle in entries]
    looks = {"frameon": False, "fontsize": SMALL, "handlelength": 1.6, "columnspacing": 1.4}
    box = owner.legend(handles, ["-"] * len(handles), **looks | where)
    labels = distinct_labels([label for label, _ in entries], 44)
    for text, label in zip(box.get_texts(), labels, strict=True):
        text.set(text=label, **font(SMALL))


@cache
def _families() -> list[str]:
    installed = set(get_font_names())
    return ["DejaVu Sans", *(name for name in CJK_FONTS if name in installed), "sans-serif"]
