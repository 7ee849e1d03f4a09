"""The lessons: which there are, and each as a web page. Listing them imports nothing slow."""

from pathlib import Path

from fourfold.inputs.options import PathName
from fourfold.language import InputError, Quoted, speaking

# Each lesson in the order to read them, by the key of its term, with the other terms it teaches.
_TEACHES = {
    "confusion_matrix": ("tp", "fp", "fn", "tn", "accuracy", "precision", "recall", "specificity"),
    "roc_curve": ("roc_auc", "fpr", "threshold", "youden"),
    "pr_curve": ("average_precision", "trade_off", "imbalance"),
    "prevalence": ("npv", "bayes", "odds", "post_test_probability"),
}
LESSONS = tuple(_TEACHES)


def lesson_of(key: str | None) -> str | None:
    """The lesson that teaches this term, if one does.

    >>> lesson_of("roc_auc"), lesson_of("brier")
    ('roc_curve', None)
    """
    return next((lesson for lesson, terms in _TEACHES.items() if key in (lesson, *terms)), None)


def lesson_html(lesson: str, lang: str | None = None) -> str:
    """One of ``LESSONS`` as a page that needs nothing else, and opens in ``lang``."""
    from fourfold.learn.lesson_page import page_html  # slow to import

    with speaking(lang) as spoken:
        return page_html(lesson, spoken)


def save_lesson(lesson: str, path: PathName, lang: str | None = None) -> None:
    from fourfold.present.saving import replacing  # slow to import

    with speaking(lang):
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise InputError("explain.errors.not_html", path=Quoted(path))
        with replacing(path) as file:
            file.write(lesson_html(lesson).encode())
