"""The terminal that results and lessons are printed on."""

import io
import re
from collections.abc import Iterator, Sequence
from typing import IO

from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.theme import Theme

from fourfold.present.document import Column

WIDTH = 80

# Blue for correct and orange for wrong stay apart with any colour vision.
_THEME = Theme(
    {"correct": "dodger_blue2", "wrong": "dark_orange3", "title": "bold", "aside": "dim"}
)


def console(file: IO[str] | None = None, *, terminal: bool | None = None) -> Console:
    """A console at most 80 columns wide that prints text such as ``[red]`` as it is typed."""
    screen = Console(
        file=file,
        force_terminal=terminal,
        force_jupyter=False,
        theme=_THEME,
        markup=False,
        emoji=False,
        highlight=False,
    )
    screen.width = min(screen.width, WIDTH) if screen.is_terminal else WIDTH
    return screen


def plain_text(content: RenderableType) -> str:
    """What ``content`` looks like without colour."""
    buffer = io.StringIO()
    console(buffer, terminal=False).print(content)
    return "\n".join(line.rstrip() for line in buffer.getvalue().splitlines())


# Rich breaks lines at spaces, which Japanese lacks. There, a line may end between any two of
# these pieces: they keep a word of kanji, katakana or letters whole, and punctuation in its place.
_PIECE = re.compile(
    r"[「（]*(?:[^\s\u3000-\u9fff\uff00-\uff5d]+[ァ-ヺー一-鿿]*|[ァ-ヺー一-鿿々]+|\S)"
    r"(?:[、。・」）？！:,)ぁぃぅぇぉっゃゅょ]|\.(?![a-z]))* *"
)


def wrap(text: str, width: int) -> Iterator[str]:
    """The lines of ``text``, at most ``width`` columns each, in any language.

    >>> list(wrap("再現率は「感度」とも呼びます。", 14))
    ['再現率は', '「感度」とも呼', 'びます。']
    """
    for paragraph in text.split("\n"):
        line = indent = " " * (len(paragraph) - len(paragraph.lstrip(" ")))
        for piece in _PIECE.findall(paragraph):
            if line != indent and cell_len((line + piece).rstrip()) > width:
                yield line.rstrip()
                line = indent
            line += piece
        yield line.rstrip()


def fits(columns: Sequence[Column]) -> bool:
    """Whether a table of these columns is no wider than the terminal."""
    widths = (max(cell_len(str(text)) for text in (c.heading, *c.cells)) for c in columns)
    return sum(widths) + 2 * (len(columns) - 1) <= WIDTH
