"""The command and the Python that give the same result as the form."""

from collections.abc import Iterator, Mapping

from fourfold.inputs.name_matching import one_line
from fourfold.language.spelling import as_flag, shell_word
from fourfold.language.text import UNPRINTABLE
from fourfold.language.values import items_in


def as_python(file: str, options: Mapping[str, object]) -> str:
    keywords = "".join(
        f"    {name}={value!r},\n" for name, value in {"data": file, **options}.items()
    )
    return f"import fourfold as ff\n\nresult = ff.evaluate(\n{keywords})\nprint(result)"


def as_command(file: str, options: Mapping[str, object]) -> str | None:
    """``None`` if a value cannot be typed as an argument, as a grade with a comma cannot.

    >>> print(as_command("a b.csv", {"y_score": ["x", "y"], "bands": {"x": ["2", "10"]}}))
    fourfold evaluate "a b.csv" --score x --score y --bands "x=2,10"
    """
    words = ["fourfold evaluate", shell_word(f"./{file}" if file.startswith("-") else file)]
    for name, given in options.items():
        for value in _arguments(given):
            if value is None or UNPRINTABLE.search(str(value)):
                return None
            words.append(as_flag(name, value))
    return " ".join(words)


def _arguments(given: object) -> Iterator[object]:
    """One for each time that the flag is given."""
    if isinstance(given, Mapping):
        for score, value in given.items():
            items = value if isinstance(value, list) else [value]
            is_divided = isinstance(value, list) and len(items_in("".join(items))) > 1
            yield None if is_divided else f"{_typable(score)}={','.join(items)}"
    else:
        yield from map(_typable, given if isinstance(given, list) else [given])


def _typable(value: object) -> object:
    """A header with a line break is also found by its one line."""
    if value == "\t":
        return "tab"
    return one_line(value) if isinstance(value, str) and "\n" in value else value
