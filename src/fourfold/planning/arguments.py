"""``sample_size``, and the checks that turn its arguments into a request."""

from collections.abc import Mapping

from fourfold.base.checks import checked_number
from fourfold.inputs.options import PathName
from fourfold.language import InputError, Listing, Option, Placeholder, speaking
from fourfold.language.terms import find_term, term_name
from fourfold.planning.pilot import Pilot
from fourfold.planning.plan import SampleSize
from fourfold.planning.request import AssumedClusters, Request
from fourfold.present.result import Result
from fourfold.stats.estimate import Methods

METRICS = ("recall", "specificity", "precision", "roc_auc")
_USUAL_POWER = 0.8
_VALUE = Placeholder("VALUE")


def sample_size(
    pilot: Result | PathName | None = None,
    *,
    recall: float | None = None,
    specificity: float | None = None,
    precision: float | None = None,
    roc_auc: float | None = None,
    metric: str | None = None,
    model: str | None = None,
    within: float | None = None,
    above: float | None = None,
    against: float | str | None = None,
    margin: float | None = None,
    correlation: float | None = None,
    power: float | None = None,
    spread: float | None = None,
    prevalence: float | None = None,
    cluster_size: float | None = None,
    cluster_correlation: float | None = None,
    dropout: float = 0,
    confidence: float | None = None,
    auc_interval: str | None = None,
    proportion_interval: str | None = None,
    lang: str | None = None,
    terms: str | None = None,
) -> SampleSize:
    """How many rows a study needs. Give the value that you expect of one metric, and one aim.

    - ``within``: both limits of the interval are at most this far from the value.
    - ``above``: the lower limit is above this, with the ``power`` (0.8).
    - ``against``: the test tells it from another model with this value, or with a ``margin`` it is
      shown to be no worse. With the ``correlation`` of their scores within each class, the models
      share their rows. Without, each has its own.

    For AUC, ``spread`` is the positives' standard deviation over the negatives' (1).

    A ``pilot`` is a result or its JSON file. It gives whatever is left out, for the ``metric`` of
    its ``model``, and ``against`` may then name another of its models.

    >>> plan = sample_size(recall=0.9, within=0.05, prevalence=0.2)
    >>> plan.rows, plan.positives, plan.negatives
    (980, 196, 784)
    """
    if isinstance(pilot, Result):
        lang, terms = lang or pilot.lang, terms or pilot.terms
    with speaking(lang, terms) as spoken:
        given = dict(zip(METRICS, (recall, specificity, precision, roc_auc), strict=True))
        values = {k: checked_number(k, v, "fraction") for k, v in given.items() if v is not None}
        _check_aim(within, above, against, margin, correlation)
        if pilot is None and model is not None:
            raise InputError("plan.error.needs_pilot", option=Option("model"))
        known = None if pilot is None else Pilot.of(pilot, model, against)
        key = _metric_of(metric, values, known)
        if against is not None and key == "precision":
            raise InputError("plan.error.not_compared", **_names(), option=Option("against"))
        if spread is not None and key != "roc_auc":
            raise InputError("choice.needs", a=Option("spread"), b=Option("roc_auc"))

        prevalence = _checked("prevalence", prevalence, "fraction")
        clusters = _clusters(cluster_size, cluster_correlation)
        if known:
            if key == "precision" and known.result.options.methods.prevalence is not None:
                raise InputError("plan.error.reweighted", **_names(), option=Option("prevalence"))
            values = known.filled_in(values, key, prevalence)
            prevalence = prevalence or known.prevalence
            clusters = known.clusters(key) if cluster_size is None else clusters
            if key == "roc_auc" and spread is None:
                spread = known.spread()
            if known.other:
                against = known.value(key, known.other)
            if known.is_paired and correlation is None:
                correlation = known.correlation(key)

        usual = known.result.options.methods if known else Methods()
        request = Request(
            metric=key,
            value=values[key],
            within=_checked("within", within, "distance"),
            above=_checked("above", above, "fraction"),
            against=_checked("against", against, "fraction"),
            margin=_checked("margin", margin, "distance"),
            power=_checked("power", power) or (_USUAL_POWER if within is None else None),
            correlation=_checked("correlation", correlation),
            spread=_checked("spread", spread) or 1,
            prevalence=prevalence,
            flagged=_flagged(values, prevalence) if key == "precision" and prevalence else None,
            clusters=clusters,
            dropout=_checked("dropout", dropout) or 0,
            methods=Methods(
                confidence=usual.confidence if confidence is None else confidence,
                auc_interval=auc_interval or usual.auc_interval,
                proportion_interval=proportion_interval or usual.proportion_interval,
            ),
        )
        _check_possible(request)
        with speaking(None, terms or (known.result.terms if known else None)):
            return SampleSize.of(request, known, spoken)


def _names() -> dict[str, object]:
    return {key: term_name(key) for key in METRICS}


def _checked(option: str, value: object, wanted: str | None = None) -> float | None:
    """If it is given. Most options are a kind of number of their own."""
    return None if value is None else checked_number(option, value, wanted or option)


def _check_aim(
    within: object, above: object, against: object, margin: object, correlation: object
) -> None:
    aims = {"within": within, "above": above, "against": against}
    named = [Option(name) for name, value in aims.items() if value is not None]
    if len(named) > 1:
        raise InputError("plan.error.two_aims", a=named[0], b=named[1])
    for name, value in (("margin", margin), ("correlation", correlation)):
        if value is not None and against is None:
            raise InputError("choice.needs", a=Option(name), b=Option("against"))
    if not named:
        raise InputError("plan.error.no_aim", **{name: Option(name, _VALUE) for name in aims})


def _metric_of(metric: str | None, values: Mapping[str, float], pilot: Pilot | None) -> str:
    """The one to plan for. Beside precision, one rate only says how many rows are flagged."""
    named = list(values)
    if "precision" in named and len(named) == 2 and "roc_auc" not in named:
        named = ["precision"]
    if len(named) > 1:
        raise InputError("plan.error.several", options=Listing([*map(Option, values)]))
    if metric is not None:
        if (key := find_term(metric)) not in METRICS:
            raise InputError("plan.error.not_planned", metric=term_name(key), **_names())
        if named and named != [key]:
            raise InputError("choice.not_both", a=Option("metric", metric), b=Option(named[0]))
        if pilot is None and not named:
            raise InputError("plan.error.needs_pilot", option=Option("metric"))
        return key
    if named:
        return named[0]
    if pilot:
        option = Option("metric", Placeholder("NAME"))
        raise InputError("plan.error.which_metric", option=option, of=Listing(METRICS))
    raise InputError("plan.error.no_metric", of=Listing([Option(k, _VALUE) for k in METRICS]))


def _clusters(size: object, correlation: object) -> AssumedClusters | None:
    if size is None and correlation is not None:
        raise InputError("choice.needs", a=Option("cluster_correlation"), b=Option("cluster_size"))
    if (rows := _checked("cluster_size", size) or 1) == 1:
        return None
    if correlation is None:
        option = Option("cluster_correlation", _VALUE)
        raise InputError("plan.error.how_alike", size=Option("cluster_size"), option=option)
    return AssumedClusters(rows, checked_number("cluster_correlation", correlation, "rate"))


def _flagged(values: Mapping[str, float], prevalence: float) -> float:
    """The share of the rows that is predicted positive."""
    precision = values["precision"]
    if "recall" in values:
        flagged = prevalence * values["recall"] / precision
    elif "specificity" in values:
        flagged = (1 - prevalence) * (1 - values["specificity"]) / (1 - precision)
    else:
        options = {"option": Option("recall", _VALUE), "prevalence": Option("prevalence")}
        raise InputError("plan.error.how_many_flagged", precision=term_name("precision"), **options)
    true, false = flagged * precision, flagged * (1 - precision)
    if not 0 < true <= prevalence + 1e-9 or false > 1 - prevalence + 1e-9:
        options_given = Listing([*map(Option, values), Option("prevalence")])
        raise InputError("plan.error.contradiction", options=options_given)
    return min(flagged, 1)


def _check_possible(request: Request) -> None:
    expected = {"metric": term_name(request.metric), "value": f"{request.value:.4g}"}
    if request.above is not None and request.value <= request.above:
        raise InputError("plan.error.not_above", **expected, option=Option("above", request.above))
    if request.against is not None and request.lead < 1e-12:
        if request.margin is None:
            raise InputError("plan.error.equal", **expected, option=Option("margin", _VALUE))
        margin, against = Option("margin", request.margin), f"{request.against:.4g}"
        raise InputError("plan.error.beyond_margin", **expected, against=against, option=margin)
