"""The addresses of the pages, and links to them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import quote, urlencode

from tuner.report.document import Element, Field, Link, Links, Section, Table


def address(path: str, **query: str | int | Sequence[str] | None) -> str:
    """Return a path with those of the filters that have a value."""
    given = urlencode({key: value for key, value in query.items() if value}, doseq=True)
    return f"{path}?{given}" if given else path


def segment(name: str) -> str:
    """Return a name as one part of a path.

    What a browser or the server would take for a path's structure is escaped twice.
    """
    name = name.replace("%", "%25").replace("/", "%2F")
    return quote(name if name.strip(".") else name.replace(".", "%2E"), safe="")


def run_path(name: str) -> str:
    return f"/runs/{segment(name)}"


def games_path(name: str) -> str:
    return f"{run_path(name)}/games"


def version_path(name: str) -> str:
    return f"/versions/{segment(name)}"


def run_link(name: str) -> Link:
    return Link(name, run_path(name))


def tag_filter(tags: Sequence[str], hint: str, path: str, **query: Any) -> list[Element]:
    """Return a link that takes out each of a page's tags, and a field that adds one."""
    links = [
        Link(f"{tag} \u00d7", address(path, **query, tag=[other for other in tags if other != tag]))
        for tag in tags
    ]
    return [Links("Tags", links), Field("Add a tag", "tag", hint, address(path, **query, tag=tags))]


def with_links(table: Table, heading: str, addresses: Mapping[str, str]) -> Table:
    """Return a table in which the cells under a heading are links, where they have an address."""
    if heading not in table.header:
        return table
    column, rows = table.header.index(heading), [list(row) for row in table.rows]
    for row in rows:
        if row[column] in addresses:
            row[column] = Link(row[column], addresses[row[column]])
    return replace(table, rows=rows)


def with_player_links(section: Section, addresses: Mapping[str, str]) -> Section:
    elements = [
        with_links(element, "Player", addresses) if isinstance(element, Table) else element
        for element in section.elements
    ]
    return replace(section, elements=elements)
