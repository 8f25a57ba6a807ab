"""Write tiny model files of the current version, which every later release must open.

python tools/make_kept_models.py

Run it once for each new version of the file. Between them the models hold every kind of part.
"""

import json
import sys
import warnings
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import polars as pl

import glasswood as gw
from glasswood.store.container import VERSION
from glasswood.store.saving import save

TESTS = Path(__file__).parents[1] / "tests"
sys.path.insert(0, str(TESTS))

from kept import answers_of, layout_text  # noqa: E402

SMALL = {"n_estimators": 2, "max_depth": 3, "min_samples_leaf": 2}


def make_table(n_rows=120):
    random, rows = np.random.default_rng(0), np.arange(n_rows)
    shop, size = rows % 6, random.integers(10, size=n_rows)
    return pl.DataFrame(
        {
            "day": [date(2024, 1, 1) + timedelta(int(row) // 6) for row in rows],
            "shop": shop,
            "size": np.where(rows % 11 == 0, -9, size),
            "town": pl.Series(["Ayr", "Bath", "Cork", "Derry", "Ely", None]).gather(
                rows * 7 // 5 % 6
            ),
            "grade": pl.Series(["low", "high"], dtype=pl.Enum(["low", "high"])).gather(rows % 2),
            "serial": 2**60 + rows % 3,
            "blank": pl.Series([None] * n_rows, dtype=pl.Float64),
            "sales": 20.0 + 30 * (rows * 7 // 5 % 2) + 10 * shop + size + random.random(n_rows),
        }
    )


def make_models(table):
    opened = [datetime(2020, 1, 1 + shop, 9) for shop in range(6)]
    shops = pl.DataFrame(
        {
            "shop": range(6),
            "owner": ["Ann", "Bo", None, "Ann", "Bo", "Cy"],
            "opened": pl.Series(opened).dt.replace_time_zone("Europe/Paris"),
            "rent": [Decimal(shop) / 4 for shop in range(6)],
        }
    )
    rates = pl.DataFrame({"day": [date(2023, 12, 1), date(2024, 1, 9)], "rate": [1.5, 2.5]})
    forecast = gw.Study(
        table,
        "sales",
        time="day",
        log_target=True,
        join=[gw.Join(shops, on="shop", name="shops"), gw.Join(rates, as_of="day", name="rates")],
        history=["shop"],
        trend=True,
        trial=False,
        placeholders={"size": [-9]},
        derive={"is_ely": "town = 'Ely'"},
        **SMALL,
    )
    bands = pl.Series(["a", "b", "c"]).gather(np.digitize(table["sales"], [55, 75]))
    labelled = table.with_columns(sales=bands)
    sorting = gw.Study(
        labelled,
        "sales",
        fill={"town": "Ayr"},
        one_hot=5,
        fill_median=True,
        baseline="shop",
        **SMALL,
    )
    X, y = table.drop("sales"), table["sales"]
    return {
        "forecast": forecast.model,
        "classes": sorting.model,
        "baseline": sorting.refit("group mean"),
        "forest": gw.RandomForestRegressor(**SMALL, random_state=0).fit(X, y),
        "tree": gw.DecisionTreeClassifier(
            max_depth=3, class_weight={"a": 2, "b": 1, "c": 0.7}, random_state=0
        ).fit(X, labelled["sales"]),
    }


def main():
    warnings.simplefilter("ignore", gw.DataWarning)
    folder, table = TESTS / "models" / f"version-{VERSION}", make_table()
    folder.mkdir()  # a version's files are never made twice
    rows = table.drop("sales").gather_every(13)
    rows.write_csv(folder / "rows.csv")
    answers = {}
    for name, model in make_models(table).items():
        save(model, folder / f"{name}.gw")
        answers[name] = answers_of(model, folder / "rows.csv")
    (folder / "answers.json").write_text(json.dumps(answers) + "\n")
    (folder / "layout.txt").write_text(layout_text())


if __name__ == "__main__":
    main()
