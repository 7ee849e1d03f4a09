"""Bytes become text, in blocks of whole lines."""

import codecs
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO

from fourfold.inputs.files.source import Source
from fourfold.language import InputError, Listing, Message, Option, Quoted, catalogue
from fourfold.language.voice import current_language

LONGEST_LINE = 10_000_000

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32le",  # before UTF-16, whose mark is the start of this one
    codecs.BOM_UTF32_BE: "utf-32be",
    codecs.BOM_UTF16_LE: "utf-16le",
    codecs.BOM_UTF16_BE: "utf-16be",
}
_WORD = re.compile(rb"[@-\xff]+")  # in these encodings, no lower byte is part of another character
_EVIDENCE_BYTES = 1 << 20
_LARGEST_BLOCK = 4 << 20  # larger blocks leave the processor's cache and are no faster
_BYTES_PER_CHARACTER = 16  # a block is held as text, as bytes, as positions and as cells


def choose_encodings(sources: Sequence[Source], stated: str | None) -> dict[Source, str]:
    """Each file's encoding. Those that are not Unicode share one, so that their words agree."""
    name = None if stated is None else _standard_name(stated)
    encodings: dict[Source, str] = {}
    evidence: set[bytes] = set()
    for source in sources:
        if found := _marked_encoding(source) or name:
            encodings[source] = found
        elif _are_utf8(words := _words_beyond_ascii(source)):
            encodings[source] = "utf-8"
        else:
            evidence |= words
    shared = _likeliest_encoding(evidence) if evidence else "utf-8"
    return {source: encodings.get(source, shared) for source in sources}


def _standard_name(stated: str) -> str:
    try:
        "".encode(stated)
    except (LookupError, ValueError):
        option, found = Option("encoding"), Quoted(stated)
        raise InputError("files.bad_option.encoding", option=option, found=found) from None
    name = codecs.lookup(stated).name
    # Windows programs say Shift_JIS and mean their own superset of it.
    return {"shift_jis": "cp932", "utf-8-sig": "utf-8"}.get(name, name)


def _marked_encoding(source: Source) -> str | None:
    with source.unpacked() as (stream, _):
        start = stream.read(4)
    return next((name for mark, name in _BYTE_ORDER_MARKS.items() if start.startswith(mark)), None)


def _words_beyond_ascii(source: Source) -> set[bytes]:
    """The distinct words of the first stretches that are not plain ASCII, wherever they are."""
    words: set[bytes] = set()
    size = 0
    with source.unpacked() as (stream, _):
        while size < _EVIDENCE_BYTES and (block := stream.read(1 << 18)):
            if b"\0" in block[:4096]:  # refuse a large binary file without reading it all
                raise source.error("not_text", option=Option("encoding"))
            if not block.isascii():
                block += stream.readline(LONGEST_LINE)
                words.update(word for word in set(_WORD.findall(block)) if not word.isascii())
                size += len(block)
    return words


def _are_utf8(words: set[bytes]) -> bool:
    """Whether most are. Then the others are damage, which reading reports."""
    valid = sum(word.decode(errors="ignore").encode() == word for word in words)
    return 2 * valid >= len(words)


def _likeliest_encoding(words: set[bytes]) -> str:
    """One of the encodings that are usual where the user's language is spoken."""
    import chardet

    candidates: list[str] = catalogue("files", current_language())["words"]["encodings"]
    found = chardet.detect(
        b" %b " % b" ".join(sorted(words)),
        include_encodings=candidates,
        no_match_encoding=candidates[0],
        empty_input_encoding=None,
    )
    return (found["encoding"] or candidates[0]).lower()


class Lines:
    """An open text file whose lines all end in a line feed, whatever they were saved with."""

    def __init__(self, source: Source, text: IO[str], file: IO[bytes]) -> None:
        self._source, self._text, self._file = source, text, file
        self._size = max(source.path.stat().st_size, 1)
        self._reported = 0
        self._at_start = True

    def block(self, size: int) -> str:
        """About ``size`` characters, up to the end of a line. Empty at the end of the file."""
        start = self._text.read(size)
        end = self._text.readline(LONGEST_LINE + 1)
        if len(end) > LONGEST_LINE:
            raise self._source.error("line_too_long", limit=LONGEST_LINE)
        block = self._checked(start + end)
        return block if not block or block.endswith("\n") else block + "\n"

    def blocks(self, memory: int) -> Iterator[str]:
        size = min(memory // _BYTES_PER_CHARACTER, _LARGEST_BLOCK)
        return iter(lambda: self.block(size), "")

    def __iter__(self) -> Iterator[str]:
        return self.blocks(0)

    def start(self, size: int = -1) -> str:
        """The first ``size`` characters or all of them, however long the lines are."""
        return self._checked(self._text.read(size))

    def share_read(self) -> float:
        """How much of the file has been read since the last call."""
        before, self._reported = self._reported, self._file.tell()
        return (self._reported - before) / self._size

    def _checked(self, text: str) -> str:
        if "\0" in text:
            raise self._source.error("not_text", option=Option("encoding"))
        at_start, self._at_start = self._at_start, False
        return text.lstrip("\ufeff") if at_start else text


@contextmanager
def open_lines(source: Source, encoding: str) -> Iterator[Lines]:
    with source.unpacked() as (stream, file), io.TextIOWrapper(stream, encoding) as text:
        try:
            yield Lines(source, text, file)
        except UnicodeError:
            raise _undecodable(source, encoding) from None


def _undecodable(source: Source, encoding: str) -> InputError:
    number = 1
    with (
        source.unpacked() as (stream, _),
        io.TextIOWrapper(stream, encoding, "replace") as text,
        suppress(UnicodeError),  # UTF-16 without its mark fails whatever is replaced
    ):
        lines = iter(lambda: text.readline(LONGEST_LINE), "")
        number = next((i for i, line in enumerate(lines, 1) if "\ufffd" in line), 1)
    problem = Message("files.undecodable", file=source.title, number=number, name=encoding)
    if _marked_encoding(source):  # no other encoding can be right
        return InputError.of(problem)
    option, others = Option("encoding"), Listing(_encodings_that_fit(source))
    return InputError("files.read_as", problem=problem, name=encoding, option=option, others=others)


def _encodings_that_fit(source: Source) -> list[str]:
    """Those that a question may offer. Any but UTF-8 would garble a file that is mostly UTF-8."""
    try:
        words = _words_beyond_ascii(source)
    except InputError:
        return []
    usual = (
        ["utf-8"] if _are_utf8(words) else catalogue("questions", current_language())["encoding"]
    )
    return [name for name in usual if "\ufffd" not in b" ".join(words).decode(name, "replace")]
