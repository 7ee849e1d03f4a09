"""Everything that Fourfold says, and the words that it understands.

Each language is a folder of TOML files. The key ``"input.missing"`` is the entry ``missing`` in
``input.toml``.
"""

from fourfold.language.messages import (
    InputError,
    Listing,
    Message,
    Option,
    Phrase,
    Placeholder,
    Quoted,
    say,
)
from fourfold.language.voice import LANGUAGES, catalogue, speaking

__all__ = [
    "LANGUAGES",
    "InputError",
    "Listing",
    "Message",
    "Option",
    "Phrase",
    "Placeholder",
    "Quoted",
    "catalogue",
    "say",
    "speaking",
]
