"""Fill the HTML templates. Every value is escaped, and a page may load nothing from elsewhere."""

import base64
import hashlib
import json
import re
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jinja2 import Environment

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def render_template(template: str, **values: Any) -> str:
    return _UNPRINTABLE.sub("\ufffd", _environment().get_template(template).render(**values))


def asset(name: str) -> str:
    """Read one of our own style sheets or scripts."""
    return (files("tuner.report") / "templates" / name).read_text(encoding="utf-8")


def script_data(content: object) -> str:
    """Write JSON for a script element, with `<` escaped so that no text can close the element."""
    text = json.dumps(content, separators=(",", ":"), allow_nan=False, default=_from_numpy)
    return text.replace("<", "\\u003c")


def script_source(code: str) -> str:
    """Escape a game's JavaScript for a script element.

    Line ends are normalised as a browser does it, so that the script's hash matches.
    """
    code = "\n".join(code.splitlines())
    return re.sub(r"<(?=/script|!--)", r"\\x3c", code, flags=re.IGNORECASE)


def security_policy(*scripts: str, is_served: bool = False) -> str:
    """Return a Content-Security-Policy that runs only these scripts.

    A served page may fetch from its own server, and any other from nowhere.
    """
    digests = [base64.b64encode(hashlib.sha256(s.encode()).digest()).decode() for s in scripts]
    allowed = " ".join(f"'sha256-{digest}'" for digest in digests) or "'none'"
    sources = "connect-src 'self'; img-src 'self' data:" if is_served else "img-src data:"
    return f"default-src 'none'; {sources}; style-src 'unsafe-inline'; script-src {allowed}"


def _from_numpy(value: Any) -> object:
    return value.tolist()


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    return Environment(
        loader=PackageLoader("tuner.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
