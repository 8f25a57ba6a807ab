import io

import polars as pl
import pytest
from tables import sales

import glasswood as gw

SALES = sales(300).rename(str.title)
SHOPS = pl.DataFrame({"Region": ["North", "South", "West"], "Rent": [1, 2, 4]})


def study_of(spelt, **options):
    return gw.Study(SALES, spelt("Price"), n_estimators=5, **options)


def sloppy(name):
    return f" {name.swapcase()} "


@pytest.fixture(scope="module")
def study():
    return study_of(str)


@pytest.mark.parametrize(
    "options",
    [
        lambda n: {"time": n("Sold"), "trend": n("Size"), "baseline": [n("Region")]},
        lambda n: {"time": n("Sold"), "history": n("Region"), "trial": False},
        lambda n: {"group": n("Size"), "drop": n("Colour"), "known": n("Region")},
        lambda n: {"categories": [n("Size")], "order": {n("Region"): ["West", "South", "North"]}},
        lambda n: {"fill": {n("Colour"): "red"}, "placeholders": {n("Size"): 3, None: -1}},
        lambda n: {"derive": {"Area": f'{n("Size")} * "{n("Size")}"'}, "drop": n("Size")},
        lambda n: {"derive": {"Half": "Size / 2"}, "monotonic_cst": {n("Half"): 1}},
        lambda n: {"join": SHOPS, "categories": n("Rent"), "drop": n("Region")},
        lambda n: {"types": {n("Size"): "text"}},
    ],
)
def test_keywords_take_a_name_in_any_case(options):
    exact, loose = (study_of(spelt, **options(spelt)) for spelt in (str, sloppy))
    assert (loose.notes, loose.score().to_json()) == (exact.notes, exact.score().to_json())
    assert loose.findings().to_json() == exact.findings().to_json()


@pytest.mark.parametrize(
    "ask",
    [
        lambda it, n: it.dependence(n("Size"), n("Region"), values={n("Size"): [5, 9]}),
        lambda it, n: it.interactions([n("Size"), n("Region")]),
        lambda it, n: it.importance(groups={"size": [n("Size"), n("Colour")]}),
        lambda it, n: it.importance(levels=n("Region")),
        lambda it, n: it.boundary(n("Size"), n("Region"), points=5),
        lambda it, n: it.confidence(n("Region"), coverage=None),
        lambda it, n: it.what_if({n("Size"): gw.Shift(1)}, by=n("Region")),
        lambda it, n: it.optimize({n("Size"): [5, 9]}, f"PREDICTION - {n('Size')}"),
        lambda it, n: it.levers([n("Size")]),
        lambda it, n: it.simplify(keep=n("Colour")).simplification,
    ],
)
def test_verbs_take_a_name_in_any_case_and_answer_in_the_tables_spelling(study, ask):
    assert ask(study, sloppy).to_json() == ask(study, str).to_json()


def test_conditions_take_a_name_in_any_case(study):
    found = study.what_if({"Size": 5}, where="REGION = 'North' and size * 2 > 20").rows
    assert len(found) == len(SALES.filter(pl.col("Size") > 10, Region="North")) > 0


def test_an_adopted_model_takes_a_name_in_any_case():
    model = gw.RandomForestRegressor(3).fit(SALES.drop("Price"), SALES["Price"])
    headline = gw.Study.from_model(model, SALES, "PRICE").dependence("size").headline
    assert "Size" in headline
    assert "Price" in headline


def test_codes_keep_their_digits_when_named_in_another_case(study):
    text = b"Code,Size,Region,Colour,Sold\n1.50,3,North,red,2020-01-01\n"
    assert gw.read(io.BytesIO(text), types={"code": "text"})["Code"].to_list() == ["1.50"]
    assert study.model.predict_table(io.BytesIO(text), ids="CODE").frame["Code"][0] == "1.50"


def test_columns_that_differ_only_in_case_are_matched_exactly_or_refused():
    table = SALES.with_columns(SIZE=pl.col("Size").reverse())
    study = gw.Study(table, "price", drop="SIZE", n_estimators=3)
    assert {*study.importance().table["column"]} & {"Size", "SIZE"} == {"Size"}
    with pytest.raises(gw.InputError, match="no column 'SIZE'"):
        study.dependence("SIZE")
    with pytest.raises(gw.InputError, match="'size' could mean 'Size' or 'SIZE'"):
        gw.Study(table, "price", drop="size")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop": "price"}, "'Price' is the target"),
        ({"derive": {"tax": "price / 5"}}, "derived from the target"),
        ({"drop": "REGION", "baseline": "region"}, "'Region' is the target, the group or dropped"),
        ({"fill": {"size": 1, "SIZE": 2}}, "'Size' is named in two spellings"),
        ({"time": " sodl"}, "Did you mean 'Sold'"),
    ],
)
def test_no_spelling_gets_round_a_check(options, message):
    with pytest.raises(gw.InputError, match=message):
        study_of(sloppy, **options)
