"""An option is declared once, and the functions and the command are held to that."""

import inspect
from dataclasses import fields

import pytest

import fourfold as ff
from fourfold.analysis.options import Options
from fourfold.cli.commands import COMMANDS
from fourfold.cli.delivery import Delivery
from fourfold.inputs.roles import ROLES
from fourfold.language import Option, speaking

EVERYTHING = {*Options.names(), *(role.option for role in ROLES), "data", "lang", "terms"}
OF_THE_COMMAND = {"drop_missing_each", "no_roc_band", *(field.name for field in fields(Delivery))}
FLAGS = {flag.argument: flag for one in COMMANDS if one.name == "evaluate" for flag in one.flags}


def parameters(function):
    return inspect.signature(function).parameters


def test_evaluate_and_the_command_take_every_option_and_role():
    assert set(parameters(ff.evaluate)) == EVERYTHING
    assert {"data", *FLAGS} == EVERYTHING | OF_THE_COMMAND


@pytest.mark.parametrize("function", [ff.evaluate, ff.evaluate_counts, ff.choose_threshold])
def test_every_signature_has_the_declared_defaults(function):
    defaults = {name: parameter.default for name, parameter in parameters(function).items()}
    assert set(defaults) - EVERYTHING <= {"counts"}
    assert Options.of(defaults).given() == {}


def test_a_message_spells_each_option_as_the_command_does():
    with speaking("en", command_line=True):
        assert all(str(Option(name)) == FLAGS[name].spellings[0] for name in EVERYTHING - {"data"})


def test_a_misspelt_option_is_named_with_its_function():
    with pytest.raises(TypeError, match=r"choose_threshold\(\).*'maximise'"):
        ff.choose_threshold([0, 1], [0.1, 0.9], maximise="f1")
    with pytest.raises(TypeError, match=r"evaluate_counts\(\).*'prevelance'"):
        ff.evaluate_counts(ff.ConfusionMatrix(tp=1, fp=1, fn=1, tn=1), prevelance=0.1)


def test_a_result_keeps_its_own_copy_of_the_options():
    thresholds, lower = {"a": 0.5}, ["a"]
    result = ff.evaluate([0, 1], {"a": [0.9, 0.1]}, threshold=thresholds, lower_is_positive=lower)
    thresholds.clear(), lower.clear()
    assert result.evaluation.options.given() == {
        "threshold": {"a": 0.5},
        "lower_is_positive": ["a"],
    }
