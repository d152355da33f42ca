"""The docs' links lead somewhere, and the docs cover the command line."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from tuner.cli import app

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
CODE_SUFFIXES = (".py", ".toml", ".html", ".ipynb")


def text_of(path):
    return path.read_text(encoding="utf-8")


def prose_of(page):
    return re.sub(r"^```.*?^```", "", text_of(page), flags=re.DOTALL | re.MULTILINE)


def anchors_of(page):
    """Return the anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.+)", prose_of(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_anchors_resolve(page):
    links = re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose_of(page))
    assert [link for link in links if not resolves(link, page)] == []


@pytest.mark.parametrize("folder", ["tuner", "experiments", "studies", "notebooks"])
def test_the_code_names_only_pages_that_exist(folder):
    broken = [
        (path.name, link)
        for path in (ROOT / folder).rglob("*")
        if path.suffix in CODE_SUFFIXES
        for link in re.findall(r"\bdocs/[\w/-]+\.md(?:#[\w-]+)?", text_of(path))
        if not resolves(link, ROOT / "README.md")
    ]
    assert broken == []


def test_the_experiments_that_the_docs_name_exist():
    docs = "".join(map(text_of, PAGES))
    modules = re.findall(
        r"(?:experiments\.|`(?=(?:speed|search|statistics)\.))([a-z][\w.]*\w)", docs
    )
    assert modules
    paths = {ROOT / "experiments" / f"{module.replace('.', '/')}.py" for module in modules}
    assert [path for path in paths if not path.exists()] == []


def test_the_docs_name_every_command_and_flag():
    docs = "".join(map(text_of, PAGES))
    commands = get_command(app).commands
    missing = [name for name in commands if not re.search(rf"(`|tuner ){name}\b", docs)]
    for command in commands.values():
        flags = [flag for option in command.params for flag in option.opts if flag.startswith("--")]
        missing += [flag for flag in flags if not re.search(rf"{flag}(?![\w-])", docs)]
    assert missing == []
