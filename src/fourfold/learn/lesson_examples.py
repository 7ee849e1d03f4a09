"""The made-up data of the lessons, evaluated as a user's would be."""

from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from fourfold.analysis.results import Evaluation
from fourfold.evaluation import evaluate
from fourfold.language import Message, Phrase
from fourfold.language.numbers import percent
from fourfold.learn.models import bell, example_models

# Few enough to follow by hand. At 0.5, the four cells all differ.
TEN_LABELS = (1, 1, 0, 1, 0, 1, 0, 0, 0, 0)
TEN_SCORES = (0.95, 0.85, 0.75, 0.65, 0.55, 0.45, 0.35, 0.25, 0.15, 0.05)
_RECALL, _SPECIFICITY = 0.8, 0.9
_POPULATION, _POSITIVES = 10_000, (5000, 1000, 100)


class Example(NamedTuple):
    """One entry of the explorer's menu."""

    name: Phrase
    evaluation: Evaluation  # of a single model


def _example(name: Phrase, labels: Sequence[int], scores: Sequence[float]) -> Example:
    return Example(name, evaluate(labels, scores).to_send(every_score=True))


def _same_test(name: Phrase, positives: int, negatives: int) -> Example:
    """Two bell curves that 0.5 cuts at the same recall and specificity, whatever their sizes."""
    above, below = NormalDist().inv_cdf(_RECALL), NormalDist().inv_cdf(_SPECIFICITY)
    z = np.r_[np.add(bell(positives), above), np.subtract(bell(negatives), below)]
    scores = np.floor(500 + 90 * z) / 1000  # rounding to the nearest would lift some to 0.5
    return _example(name, [1] * positives + [0] * negatives, scores.tolist())


def inboxes() -> list[Example]:
    return [
        _same_test(Message("lessons.examples.emails"), 40, 60),
        _same_test(Message("lessons.examples.rare_spam"), 20, 980),
    ]


def good_and_bad_models() -> list[Example]:
    """From perfect to useless, and then the ten cases."""
    labels, models = example_models()
    return [
        *(_example(Message(f"explain.models.{m}.name"), labels, models[m]) for m in models),
        _example(Message("lessons.examples.ten"), TEN_LABELS, TEN_SCORES),
    ]


def populations(named_by: str) -> list[Example]:
    """One test among rarer and rarer positives."""
    return [
        _same_test(
            Message(f"lessons.examples.{named_by}", share=percent(count / _POPULATION)),
            count,
            _POPULATION - count,
        )
        for count in _POSITIVES
    ]
