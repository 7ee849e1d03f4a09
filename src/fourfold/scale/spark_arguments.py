"""Arguments that are no plain column of a Spark frame: expressions, and elements of vectors."""

import re
from collections.abc import Mapping

from pyspark.sql import Column, DataFrame, functions

from fourfold.inputs.labels import label_key
from fourfold.inputs.name_matching import matching_columns
from fourfold.inputs.options import ReadingOptions
from fourfold.inputs.roles import LABEL, ROLES, SCORE, ColumnNames
from fourfold.inputs.subjects import GLANCE_ROWS
from fourfold.language import InputError, Option, Quoted

_ELEMENT = re.compile(r"(.+)\[([0-9]{1,9})\]")
# What MLlib's vector is made of, and what a file without Spark's metadata gives.
_VECTOR_FIELDS = "struct<type:tinyint,size:int,indices:array<int>,values:array<double>>"
_SPARSE = 0


def column_of(table: DataFrame, name: str) -> Column:
    """The column with just this name, whatever dots it has."""
    return table["`" + name.replace("`", "``") + "`"]


def with_expressions(arguments: Mapping[str, object]) -> dict[str, object]:
    """A function's arguments, with each ``Column`` added to the frame and given by its name."""
    table, added = arguments["data"], dict[str, Column]()

    def named(option: str, given: object) -> object:
        if isinstance(given, list | tuple) and any(isinstance(one, Column) for one in given):
            return [named(option, one) for one in given]
        if not isinstance(given, Column):
            return given
        if not type(table).__module__.startswith("pyspark.sql"):
            raise InputError("spark.no_frame", option=Option(option), data=Option("data"))
        assert isinstance(table, DataFrame)
        name, text = table.select(given).columns[0], str(given)[len("Column<'") : -len("'>")]
        if name.lower() in (taken.lower() for taken in (*table.columns, *added)):
            name = text  # a cast keeps its column's name, and must not take that one's place
        if name.lower() not in (taken.lower() for taken in table.columns):
            added[name] = given
        return name

    names = {r.option: named(r.option, arguments[r.option]) for r in ROLES if r.option in arguments}
    if added and isinstance(table, DataFrame):
        table = table.withColumns(added)
    return {**arguments, **names, "data": table}


def with_elements(table: DataFrame, names: ColumnNames, reading: ReadingOptions) -> DataFrame:
    """With a column for each name such as ``probability[1]``, and a score for MLlib's vector."""
    types, elements = dict(table.dtypes), {}
    vectors = [name for name, kind in types.items() if kind in ("vector", _VECTOR_FIELDS)]
    lists = [*vectors, *(name for name, kind in types.items() if kind.startswith("array"))]
    for role, name in names:
        found, element = matching_columns(name, table.columns), _ELEMENT.fullmatch(name)
        if role == SCORE and len(found) == 1 and found[0] in vectors:
            elements[found[0]] = _positive_probability(table, found[0], names, reading)
        elif element and not found and len(whole := matching_columns(element[1], lists)) == 1:
            elements[name] = _element(table, whole[0], int(element[2]))
    return table.withColumns(elements) if elements else table


def _element(table: DataFrame, name: str, place: int) -> Column:
    """It is null beyond the end. A sparse vector lists only the elements that are not zero."""
    whole, kind = column_of(table, name), dict(table.dtypes)[name]
    if kind.startswith("array"):
        return functions.get(whole, place)
    fields = functions.unwrap_udt(whole) if kind == "vector" else whole
    listed = functions.array_position(fields["indices"], place).cast("int")  # from 1, or else 0
    sparse = functions.when(listed > 0, functions.get(fields["values"], listed - 1)).otherwise(0.0)
    return functions.when(
        fields["type"] == _SPARSE, functions.when(fields["size"] > place, sparse)
    ).otherwise(functions.get(fields["values"], place))


def _positive_probability(
    table: DataFrame, name: str, names: ColumnNames, reading: ReadingOptions
) -> Column:
    """MLlib puts the probability of the label k at k. Of other labels the order is unknown."""
    positive = 1 if reading.pos_label is None else label_key(reading.pos_label)
    elements = [_element(table, name, place) for place in range(3)]
    truth = matching_columns(names[LABEL][0], table.columns)[:1]
    glance = table.select(*elements, *(column_of(table, label) for label in truth))
    rows = glance.where(elements[0].isNotNull()).limit(GLANCE_ROWS).collect()
    for first, second, third, *label in rows:
        is_pair = second is not None and third is None and not abs(first + second - 1) > 0.01
        if not (is_pair and all(one is None or label_key(one) in (0, 1) for one in label)):
            positive = None
    if positive not in (0, 1):
        raise InputError(
            "spark.which_element", name=Quoted(name), option=Option("y_score", f"{name}[N]")
        )
    return elements[positive == 1]
