"""``fourfold evaluate``, ``matrix`` and ``demo``."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import click

import fourfold
from fourfold.cli.delivery import Delivery
from fourfold.cli.named import bands_in, orders_in, thresholds_in
from fourfold.language import InputError, Message, Option, Quoted, say
from fourfold.language.voice import current_language
from fourfold.samples import SAMPLE, STUDY_SHEETS

if TYPE_CHECKING:
    from fourfold.present.result import Result

_FOR_RATES = ("prevalence", "cost_fp", "cost_fn", "metrics")  # the rest concern intervals


def evaluate(
    files: list[str],
    *,
    threshold: Sequence[str] = (),
    bands: Sequence[str] = (),
    order: Sequence[str] = (),
    drop_missing_each: bool = False,
    no_roc_band: bool = False,
    **others: object,
) -> None:
    """The flags that are named here are written otherwise in Python. The others are passed on."""
    if no_roc_band and others.setdefault("roc_band", False):
        raise InputError("choice.not_both", a=Option("roc_band"), b=Option("no_roc_band"))
    if drop_missing_each:
        others["drop_missing"] = "each"
    delivery, arguments = Delivery.taken_from(others)
    arguments.update(
        threshold=thresholds_in(threshold), bands=bands_in(bands), order=orders_in(order)
    )
    delivery.run(lambda: fourfold.evaluate(data=files, **arguments))


def matrix(
    *,
    name: Sequence[str] = (),
    sensitivity: float | None = None,
    specificity: float | None = None,
    **others: object,
) -> None:
    delivery, arguments = Delivery.taken_from(others)
    cells = [arguments.pop(cell, []) for cell in ("tp", "fp", "fn", "tn")]

    def evaluated() -> "Result":
        if sensitivity is not None and specificity is not None and not any(cells):
            if asked := [name for name in ("baseline", "margin") if name in arguments]:
                raise InputError("baseline.needs_counts", option=Option(asked[0]))
            use = {name: arguments.get(name) for name in _FOR_RATES}
            return fourfold.evaluate_rates(sensitivity=sensitivity, specificity=specificity, **use)
        if sensitivity is not None or specificity is not None or not all(cells):
            raise InputError("cli.counts_or_rates")
        return fourfold.evaluate_counts(_matrices(name, cells), **arguments)

    delivery.run(evaluated)


def _matrices(
    names: Sequence[str], cells: list[list[int]]
) -> "dict[str, fourfold.ConfusionMatrix]":
    from fourfold.analysis.options import check_models

    size = len(cells[0])
    names = names or (["model"] if size == 1 else [f"#{i + 1}" for i in range(size)])
    if any(len(given) != size for given in cells) or len(names) != size:
        raise InputError("cli.uneven_counts")
    check_models(names)
    return {
        name: fourfold.ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn)
        for name, tp, fp, fn, tn in zip(names, *cells, strict=True)
    }


def demo(*, sample: Path | None = None, study: Path | None = None, **others: object) -> None:
    delivery, _ = Delivery.taken_from(others)

    def evaluated() -> "Result":
        result = fourfold.evaluate(
            "diagnosis", ["texture", "outline"], data=SAMPLE, pos_label="malignant", by="size"
        )
        data = replace(result.data, source=Message("cli.sample"))
        return replace(result, evaluation=replace(result.evaluation, data=data))

    if sample is not None:
        _write_copy(SAMPLE, sample.expanduser())
    if study is not None:
        _write_copy(STUDY_SHEETS.get(current_language(), STUDY_SHEETS["en"]), study.expanduser())
    if sample or study:
        return
    # Numbered if need be, because the user did not ask to replace anything.
    names = (Path(f"fourfold-demo{f'-{n}' * (n > 1)}.html") for n in count(1))
    report = delivery.report or [next(path for path in names if not path.exists())]
    replace(delivery, report=report).run(evaluated)
    click.echo(say("cli.try_next"), err=True)


def _write_copy(original: Path, path: Path) -> None:
    from fourfold.present.saving import replacing

    content = original.read_bytes()
    size = path.stat().st_size if path.is_file() else 0
    if not size:
        with replacing(path) as file:
            file.write(content)
    elif size != len(content) or path.read_bytes() != content:
        raise InputError("output.not_ours", path=Quoted(path))
    click.echo(say("cli.wrote", path=str(path.resolve())), err=True)
