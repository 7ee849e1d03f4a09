"""The notes in words, with those that several models share said once."""

from collections.abc import Iterable, Iterator

from fourfold.analysis.notes import SHARE
from fourfold.analysis.results import Evaluation, Note
from fourfold.language import Listing, Message, Phrase, say


def _note_text(evaluation: Evaluation, note: Note) -> str:
    if note.model is None or len(evaluation.models) == 1:
        return note.message.text()
    return say("result.of_model", model=note.model, text=note.message)


def _is_words(value: object) -> bool:
    return isinstance(value, Phrase) and not (isinstance(value, Message) and value.key == SHARE)


def note_texts(evaluation: Evaluation, notes: Iterable[Note], most_named: int = 6) -> Iterator[str]:
    """The notes. One that applies to several models is given in full for the first only."""
    alike: dict[object, list[Note]] = {}
    for note in notes:
        # Notes are alike if only their figures differ.
        words = [str(value) for value in note.message.values.values() if _is_words(value)]
        alike.setdefault((note.message.key, *words), []).append(note)
    for first, *others in alike.values():
        text = _note_text(evaluation, first)
        if others:
            text = say(
                "result.likewise", text=text, models=Listing([n.model for n in others], most_named)
            )
        yield text
