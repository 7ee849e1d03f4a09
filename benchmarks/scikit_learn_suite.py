"""The installed scikit-learn's own tests of its metrics, run on Fourfold's functions.

    python -m benchmarks.scikit_learn_suite [--save FILE] [--only FILE]

Only tests that call one of ours are counted. One that expects other words in an error or a warning
goes on to its end, so that the wording hides no other difference. Any failure that
docs/migrating.md does not list ends in exit status 1.
"""

import argparse
import os
import re
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from functools import wraps
from pathlib import Path

import pytest
import sklearn
from sklearn import metrics as theirs
from sklearn.metrics import _scorer

from benchmarks.timing import heading, row
from fourfold import InputError
from fourfold import metrics as ours
from fourfold.metrics import _scikit_learn

FOLDER = Path(theirs.__file__).parent / "tests"
FILES = ["test_ranking.py", "test_classification.py", "test_common.py", "test_score_objects.py"]
LEAST_PASSES = 1050
PAGE = Path(__file__).parent.parent / "docs/migrating.md"

# The row of the page's tables that lists each refusal, by the key of its message.
REFUSALS = {
    "input.which_positive": "A positive class that would be a guess",
    "metrics.weights_too_large": "whole weights that add up to 2^53",
    "input.rows_do_not_sum": "Two columns of probabilities that do not add up to 1",
}
# The same for input that only scikit-learn refuses, by the words of the error that a test expects.
ACCEPTED = {
    r"contains \(NaN\|infinity\)": "Scores of ±inf",
    "make_scorer": "A metric as `scoring=`, without `make_scorer`",
}
BY_POSITION = "Options of `confusion_matrix_at_thresholds` by position"

BY_US = "Passed: Fourfold computed every call"
BY_BOTH = "Passed: some calls went on to scikit-learn"
BY_THEM = "Passed: every call went on to scikit-learn"
WORDING = "Differs only in the words of an error or a warning"
UNEXPLAINED = "Unexplained"


class Tally:
    """A pytest plugin that notes, for each test, who served it and how it ended."""

    def __init__(self, only):
        self.only, self.outcomes = only, {}
        self.calls = self.passed_on = 0
        self.other_words, self.expected = False, ""

    def put_ours_in_place(self):
        for name in filter(lambda name: hasattr(theirs, name), ours.OWN_FUNCTIONS):
            setattr(theirs, name, self._counted(getattr(ours, name), "calls"))
        for scorer in _scorer._SCORERS.values():  # "roc_auc" and the like
            if (name := scorer._score_func.__name__) in ours.OWN_FUNCTIONS:
                scorer._score_func = getattr(theirs, name)
        _scikit_learn._pass_on = self._counted(_scikit_learn._pass_on, "passed_on")
        pytest.raises, pytest.warns = self._lenient(pytest.raises), self._lenient(pytest.warns)

    def _counted(self, function, counter):
        @wraps(function)
        def counted(*args, **kwargs):
            setattr(self, counter, getattr(self, counter) + 1)
            return function(*args, **kwargs)

        counted.__module__ = theirs.__name__  # where pickle will look for it
        return counted

    def _lenient(self, expect):
        """``pytest.raises`` or ``warns``, which notes other words and does not stop at them."""

        @contextmanager
        def lenient(*kinds, match=None):
            self.expected = str(match)
            with expect(*kinds) as caught:
                yield caught
            if hasattr(caught, "value"):
                texts = [str(caught.value)]
            else:
                texts = [str(w.message) for w in caught if isinstance(w.message, kinds or Warning)]
            if match is not None and not any(re.search(match, text) for text in texts):
                self.other_words = True

        return lenient

    def pytest_collection_modifyitems(self, items):
        items[:] = [item for item in items if self.only is None or item.nodeid in self.only]

    def pytest_runtest_setup(self):
        self.calls = self.passed_on = 0
        self.other_words = False

    def pytest_runtest_makereport(self, item, call):
        is_skipped = call.excinfo and call.excinfo.errisinstance(pytest.skip.Exception)
        if call.excinfo and not is_skipped:
            self.outcomes[item.nodeid] = self._explained(call.excinfo)
            if self.outcomes[item.nodeid] == UNEXPLAINED:
                print(f"\n{item.nodeid}: {call.excinfo.exconly()}", file=sys.__stderr__)
        elif call.when == "call" and self.calls and not is_skipped:
            served = {0: BY_US, self.calls: BY_THEM}.get(self.passed_on, BY_BOTH)
            self.outcomes[item.nodeid] = WORDING if self.other_words else served

    def _explained(self, failure):
        error = failure.value
        cause = error.__context__ if "DID NOT WARN" in str(error) else error
        if isinstance(cause, InputError) and cause.message.key in REFUSALS:
            return f"Fourfold refuses: {REFUSALS[cause.message.key]}"
        if isinstance(cause, TypeError) and re.search("at_thresholds.*positional", str(cause)):
            return f"Fourfold refuses: {BY_POSITION}"
        if "DID NOT RAISE" in str(error):
            rows = (name for words, name in ACCEPTED.items() if re.search(words, self.expected))
            return next((f"Only scikit-learn refuses: {name}" for name in rows), UNEXPLAINED)
        statement = str(failure.traceback[-1].statement)
        compares_words = re.search(r"assert .*str\(.*\.(message|value)\)", statement, re.S)
        return WORDING if isinstance(error, AssertionError) and compares_words else UNEXPLAINED


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--save", type=Path, help="write the ids of the tests that did not pass")
    parser.add_argument("--only", type=Path, help="run only the ids in such a file")
    arguments = parser.parse_args()
    page = PAGE.read_text(encoding="utf-8")
    listed = (*REFUSALS.values(), *ACCEPTED.values(), BY_POSITION)
    unlisted = {name for name in listed if name not in page}
    tally = Tally(arguments.only and set(arguments.only.read_text().splitlines()))
    tally.put_ours_in_place()
    with tempfile.TemporaryDirectory() as scratch:
        options = ["-c", os.devnull, f"--rootdir={FOLDER}", f"--basetemp={scratch}/tmp"]
        options += [f"--confcutdir={FOLDER.parent.parent}", "-p", "no:cacheprovider"]
        options += ["-qq", "--tb=no", "-rN", "--assert=plain", "--disable-warnings"]
        status = pytest.main([*options, *(str(FOLDER / name) for name in FILES)], [tally])
    counts = Counter(tally.outcomes.values())
    print(f"\nscikit-learn {sklearn.__version__}")
    heading("Outcome", "Tests")
    for outcome, count in counts.most_common():
        row(outcome, f"{count:,}")
    row("All that call one of ours", f"{counts.total():,}")
    others = [test for test, outcome in tally.outcomes.items() if not outcome.startswith("Passed")]
    if arguments.save:
        arguments.save.write_text("\n".join(others))
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        sys.exit(f"pytest could not run the tests: {status!r}")
    if unlisted:
        sys.exit(f"{PAGE.name} does not list: {sorted(unlisted)}")
    too_few = arguments.only is None and counts.total() - len(others) < LEAST_PASSES
    sys.exit(1 if counts[UNEXPLAINED] or too_few else 0)


if __name__ == "__main__":
    main()
