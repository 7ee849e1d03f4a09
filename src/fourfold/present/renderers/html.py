"""A document as HTML: alone in a notebook, or within a page that imports ``blocks.html``."""

from collections.abc import Iterable

from jinja2 import Environment, PackageLoader, StrictUndefined

from fourfold import __version__
from fourfold.language import say
from fourfold.language.text import printable
from fourfold.present.document import Section

_TEMPLATES = Environment(
    loader=PackageLoader("fourfold.present"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(say=say, version=__version__)
_TEMPLATES.filters["printable"] = printable


def fill(template: str, **values: object) -> str:
    """Fill in a file of ``present/templates``."""
    return _TEMPLATES.get_template(template).render(values)


def render(sections: Iterable[Section], lang: str) -> str:
    return fill("notebook.html", sections=sections, lang=lang)
