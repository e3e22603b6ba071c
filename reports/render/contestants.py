"""A line on what each strategy of a page does."""

from collections.abc import Iterable, Mapping

from groundwork.labels import name_in, split_label
from reports.render.document import Document, Heading, Table

_RECALL_SETTINGS = {
    "capacity=K": "It remembers only the K cards that it saw last.",
    "forget=P": "After every guess, it loses each remembered card with chance P.",
    "slip=P": "With chance P, it turns the neighbour of a card that it remembers.",
}
_MOST_LETTERS = 300


def _table(labels: Iterable[str], descriptions: Mapping[str, str]) -> Table:
    labels = list(labels)
    names = sorted(set(map(name_in, labels)) & descriptions.keys())
    rows = [[name, _shortened(descriptions[name])] for name in names]
    keys = {key for label in labels for key, _ in split_label(label)[1]}
    for setting, meaning in _RECALL_SETTINGS.items():
        if setting.partition("=")[0] in keys:
            rows.append([setting, meaning])
    return Table("The strategies", ["Name", "What it does"], rows, left=(0, 1))


def _shortened(text: str) -> str:
    return text if len(text) <= _MOST_LETTERS else f"{text[:_MOST_LETTERS]}…"


def introduced(
    document: Document, labels: Iterable[str], descriptions: Mapping[str, str]
) -> Document:
    """The document with a section on its strategies, after the one that has the first table."""
    table = _table(labels, descriptions)
    if not table.rows:
        return document
    place = len(document)
    after_a_table = False
    for index, block in enumerate(document):
        if after_a_table and isinstance(block, Heading):
            place = index
            break
        after_a_table |= isinstance(block, Table)
    return [*document[:place], Heading(table.title), table, *document[place:]]
