"""A document as Markdown."""

import re
from collections.abc import Iterable, Iterator

from fourfold.present.document import Drawing, Section, Text


def render(sections: Iterable[Section]) -> str:
    return "\n\n".join(part for section in sections for part in _paragraphs(section)) + "\n"


def _paragraphs(section: Section) -> Iterator[str]:
    if section.heading:
        yield "## " + _escaped(section.heading)
    for block in section.blocks:
        if isinstance(block, Text):
            yield ("- " if block.style == "item" else "") + _escaped(block.text)
        elif isinstance(block, Drawing):
            yield from (f"```\n{panel}\n```" for panel in block.panels)
        else:
            if block.caption:
                yield _escaped(block.caption)
            header = [_escaped(column.heading) for column in block.columns]
            rule = ["---:" if column.is_numeric else "---" for column in block.columns]
            rows = ([_escaped(cell.text) for cell in row] for row in block.rows)
            yield "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def _escaped(text: str) -> str:
    """Text that Markdown shows as it is."""
    text = re.sub(r"[\\`*_|$~#!@]|\](?=[(\[:])", r"\\\g<0>", text).replace("://", ":\\//")
    text = text.strip().replace("&", "&amp;").replace("<", "&lt;").replace("\n", "<br>")
    return re.sub(r"^([0-9]*)([>+=.)-])(?=\s|$|>)", r"\1\\\2", text)
