"""Every command and its flags, in the order of the help."""

from pathlib import Path

from fourfold.cli import evaluating, learn, planning, serving
from fourfold.cli.flags import Command, Flag, Words
from fourfold.language.values import number_or_column, share

_LANG = Flag("lang", "LANG", help_key="cli.options.lang")
_TERMS = Flag("terms", "NAME", help_key="cli.options.terms")
_JSON = Flag("json", help_key="cli.options.json")
_REPORT = Flag("report", "FILE", Path, repeats=True)
_PREVALENCE = Flag("prevalence", "SHARE", share)
_CONFIDENCE = Flag("confidence", "LEVEL", share, help_key="cli.options.confidence")
_AUC_INTERVAL = Flag("auc-interval", "NAME", help_key="cli.options.auc-interval")
_PROPORTION = Flag("proportion-interval", "NAME", help_key="cli.options.proportion-interval")
_RESAMPLING = [Flag("bootstrap", "N", int), Flag("seed", "N", int)]
_JUDGING = [
    Flag("metric", "NAME", repeats=True),
    Flag("baseline", "NAME"),
    Flag("margin", "DROP", share),
    Flag("fail-unless", "CONDITION", repeats=True),
    Flag("flagged", "N/ROWS", repeats=True),
]
_FIGURES = [
    Flag("figures", "DIR", Path),
    Flag("figure-format", "NAME"),
    Flag("no-title"),
    Flag("monochrome"),
    Flag("rename", "OLD=NEW", repeats=True),
]
_CELLS = ("tp", "fp", "fn", "tn")

_EVALUATE = {
    "common": [
        Flag("label", "COLUMN"),
        Flag("positive", "LABEL"),
        Flag("score", "COLUMN", repeats=True),
        Flag("pred", "COLUMN", repeats=True),
        Flag("by", "COLUMN", repeats=True),
        _REPORT,
        _TERMS,
        _LANG,
    ],
    "threshold": [
        Flag("threshold", "VALUE", repeats=True),
        Flag("maximize", "METRIC"),
        Flag("require", "CONDITION", repeats=True),
        Flag("as-observed"),
        Flag("cost-fp", "COST", number_or_column, help_key="cli.options.cost-fp-or-column"),
        Flag("cost-fn", "COST", number_or_column, help_key="cli.options.cost-fn-or-column"),
        _PREVALENCE,
        Flag("choose-on", "CONDITION", repeats=True),
        Flag("allow-overlap"),
        Flag("bands", "CUTS", repeats=True),
    ],
    "rows": [
        Flag("cluster", "COLUMN"),
        Flag("independent", help_key="cli.options.independent-rows"),
        Flag("where", "CONDITION", repeats=True),
        Flag("weight", "COLUMN"),
        Flag("frequency", "COLUMN"),
        Flag("drop-missing"),
        Flag("drop-missing-each"),
    ],
    "values": [
        Flag("lower-is-positive", "COLUMN", repeats=True),
        Flag("pred-positive", "LABEL"),
        Flag("one-vs-rest"),
        Flag("missing", "VALUE", repeats=True),
        Flag("indeterminate", "VALUE", repeats=True),
        Flag("order", "ORDER", repeats=True),
        Flag("tie-beyond-limit"),
    ],
    "judging": _JUDGING,
    "output": [Flag("all"), _JSON, Flag("table", "FILE", Path), Flag("every-score")],
    "figures": [*_FIGURES, Flag("roc-band"), Flag("no-roc-band")],
    "intervals": [_CONFIDENCE, _AUC_INTERVAL, _PROPORTION, *_RESAMPLING],
    "files": [
        Flag("sheet", "NAME"),
        Flag("truth", "FILE"),
        Flag("on", "COLUMN"),
        Flag("encoding", "NAME"),
        Flag("delimiter", "CHAR"),
        Flag("decimal", "CHAR"),
        Flag("header", "LINE", int),
        Flag("memory", "SIZE"),
    ],
}
_MATRIX = {
    "counts_or_rates": [
        *(Flag(cell, "N", int, repeats=True) for cell in _CELLS),
        Flag("name", "NAME", repeats=True),
        Flag("independent"),
        Flag("sensitivity", "RATE", share),
        Flag("specificity", "RATE", share),
    ],
    "use": [_PREVALENCE, Flag("cost-fp", "COST", float), Flag("cost-fn", "COST", float)],
    "output": [_REPORT, Flag("all"), _JSON, _TERMS, _LANG],
    "judging": _JUDGING,
    "figures": _FIGURES,
    "intervals": [_CONFIDENCE, _PROPORTION, *_RESAMPLING],
}
_SAMPLE_SIZE = {
    "expected": [
        Flag("recall", "VALUE", share, also="sensitivity"),
        Flag("specificity", "VALUE", share),
        Flag("precision", "VALUE", share),
        Flag("roc-auc", "VALUE", share, also="auc"),
        _PREVALENCE,
        Flag("metric", "NAME", keyword="metric"),
        Flag("model", "NAME"),
    ],
    "aim": [
        Flag("within", "VALUE", share),
        Flag("above", "VALUE", share),
        Flag("against", "VALUE"),
        Flag("margin", "VALUE", share),
        Flag("power", "SHARE", share),
    ],
    "design": [
        Flag("correlation", "VALUE", share),
        Flag("spread", "RATIO", share),
        Flag("cluster-size", "ROWS", share),
        Flag("cluster-correlation", "VALUE", share),
        Flag("dropout", "SHARE", share),
    ],
    "intervals": [_CONFIDENCE, _AUC_INTERVAL, _PROPORTION],
    "output": [_JSON, _TERMS, _LANG],
}
_EXPLAIN = {
    "counts": [Flag(cell, "N", int) for cell in _CELLS],
    "output": [Flag("report", "FILE", Path), _LANG],
}
_QUIZ = {
    "problems": [
        Flag("count", "N", int),
        Flag("kind", "KIND", repeats=True),
        Flag("seed", "N", int),
    ],
    "output": [Flag("worksheet", "FILE", Path), Flag("json"), _LANG],
}
_DEMO = {
    "samples": [Flag("sample", "FILE", Path), Flag("study", "FILE", Path)],
    "output": [_REPORT, Flag("all"), _JSON, Flag("every-score"), _TERMS, _LANG],
    "figures": _FIGURES,
}
_APP = {
    "options": [Flag("port", "N", int), Flag("no-browser", help_key="app.help.no_browser"), _LANG]
}

_FILES = Words("FILE", "cli.files", is_needed=True, repeats=True)
_FILE = Words("FILE", "app.help.file")
_PILOT = Words("PILOT.json", "plan.help.pilot")
_TERM = Words("TERM", "explain.help.term", repeats=True)

COMMANDS = [
    Command("app", serving.serve, "app.help.command", "app.help", _APP, _FILE),
    Command("evaluate", evaluating.evaluate, "cli.evaluate", "cli.options", _EVALUATE, _FILES),
    Command("matrix", evaluating.matrix, "cli.matrix", "cli.options", _MATRIX),
    Command("sample-size", planning.plan, "plan.help.command", "plan.help", _SAMPLE_SIZE, _PILOT),
    Command("explain", learn.explain, "explain.help.command", "explain.help", _EXPLAIN, _TERM),
    Command("quiz", learn.quiz, "quiz.help.command", "quiz.help", _QUIZ),
    Command("demo", evaluating.demo, "cli.demo", "cli.options", _DEMO),
]
