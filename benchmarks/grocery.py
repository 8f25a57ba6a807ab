"""Write a seeded table of grocery sales, with side tables, in the form of Favorita's.

    python benchmarks/grocery.py FOLDER [--rows 125497040] [--seed 0]

At full size sales.csv takes 5 GB. A smaller table has fewer items, over the same stores and days.
"""

import argparse
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

FULL_ROWS, FULL_ITEMS = 125_497_040, 4_100
N_STORES, N_FAMILIES, N_CITIES = 54, 33, 22
FIRST_DAY, LAST_DAY = date(2013, 1, 1), date(2017, 8, 15)
FIRST_RECORDED_PROMOTION = date(2014, 4, 1)
WEEKDAY_LIFTS = np.array([0.0, -0.08, -0.05, -0.16, -0.04, 0.17, 0.24])
PAYDAY_LIFT, HOLIDAY_LIFT, GROWTH_PER_YEAR = 0.12, 0.2, 0.04
RETURNS = 6e-5  # as a share of the rows


class Chain:
    """Stores, items, and a level of demand for each pair of them, which wanders from day to day."""

    def __init__(self, n_items, random):
        self.random, shape = random, (N_STORES, n_items)
        self.city = random.integers(N_CITIES, size=N_STORES)
        self.size = random.integers(5, size=N_STORES)
        self.item_numbers = np.sort(random.choice(2_030_000, n_items, replace=False)) + 96_995
        self.family = random.integers(N_FAMILIES, size=n_items)
        self.is_weighed = self.family < 2
        self.weekend_appeal = random.uniform(0.2, 1.8, N_FAMILIES)[self.family]
        self.promotion_lift = random.uniform(0.1, 0.9, N_FAMILIES)[self.family]
        stores = 0.15 * (self.size - 2) + random.normal(0, 0.2, N_STORES)
        items = random.normal(0, 0.3, N_FAMILIES)[self.family] + random.normal(0, 0.6, n_items)
        self.usual = 1.1 + stores[:, None] + items + random.normal(0, 0.3, shape)
        self.fashion = random.normal(0, 0.25, n_items)
        self.is_promoted = np.zeros(n_items, bool)

    def sales_on(self, day, lift, n_rows):
        """As in the real table, a pair has a row only on the days when it sold."""
        random, n_items = self.random, len(self.family)
        self.fashion = 0.995 * self.fashion + random.normal(0, 0.025, n_items)
        if day.weekday() == 2:
            self.is_promoted = random.random(n_items) < 0.08
        appeal = self.usual + random.standard_normal(self.usual.shape, np.float32)
        pairs = np.sort(np.argpartition(-appeal, n_rows - 1, axis=None)[:n_rows])
        store, item = np.divmod(pairs, n_items)
        is_promoted = self.is_promoted[item] & (random.random(n_rows) < 0.9)
        by_item = self.fashion + self.weekend_appeal * WEEKDAY_LIFTS[day.weekday()] + lift
        level = self.usual[store, item] + by_item[item] + is_promoted * self.promotion_lift[item]
        amount = np.exp(level + random.normal(0, 0.45, n_rows))
        units = np.where(self.is_weighed[item], amount.round(3), 1.0 + random.poisson(amount))
        units[random.random(n_rows) < RETURNS] *= -1
        is_recorded = day >= FIRST_RECORDED_PROMOTION
        return pl.DataFrame(
            {"store_nbr": store + 1, "item_nbr": self.item_numbers[item], "unit_sales": units}
        ).select(
            pl.lit(day).alias("date"),
            pl.all(),
            onpromotion=pl.when(is_recorded).then(
                pl.Series(["False", "True"]).gather(is_promoted.astype(np.uint8))
            ),
        )

    def stores(self):
        return pl.DataFrame(
            {
                "store_nbr": np.arange(N_STORES) + 1,
                "city": [f"City {city}" for city in self.city],
                "state": [f"State {city // 2}" for city in self.city],
                "type": ["EDCBA"[size] for size in self.size],
                "cluster": self.random.integers(1, 18, N_STORES),
            }
        )

    def items(self):
        return pl.DataFrame(
            {
                "item_nbr": self.item_numbers,
                "family": [f"Family {family}" for family in self.family],
                "class": 1_000 + 10 * self.family + self.random.integers(10, size=len(self.family)),
                "perishable": (self.family < 8).astype(int),
            }
        )


def rows_per_day(n_rows, n_days):
    """The chain's range grows, so the last day has 2.5 times the rows of the first."""
    ends = np.cumsum(np.linspace(1, 2.5, n_days))
    return np.diff(np.round(ends / ends[-1] * n_rows).astype(int), prepend=0)


def write(folder, n_rows=FULL_ROWS, seed=0):
    random = np.random.default_rng(seed)
    chain = Chain(max(3, round(FULL_ITEMS * n_rows / FULL_ROWS)), random)
    days = pl.date_range(FIRST_DAY, LAST_DAY, eager=True).alias("date")
    is_holiday = pl.Series(np.isin(days.dt.ordinal_day(), random.choice(365, 14) + 1))
    is_payday = days.dt.day().is_in([1, 15, 16]) | (days == days.dt.month_end())
    lifts = PAYDAY_LIFT * is_payday.to_numpy() + HOLIDAY_LIFT * is_holiday.to_numpy()
    lifts += GROWTH_PER_YEAR * np.arange(len(days)) / 365
    oil = (90 * np.exp(np.cumsum(random.normal(0, 0.015, len(days))))).round(2)

    folder.mkdir(parents=True, exist_ok=True)
    chain.stores().write_csv(folder / "stores.csv")
    chain.items().write_csv(folder / "items.csv")
    prices = days.to_frame().with_columns(dcoilwtico=oil)
    prices.filter(days.dt.weekday() <= 5).write_csv(folder / "oil.csv")
    holidays = days.filter(is_holiday).to_frame().with_columns(type=pl.lit("Holiday"))
    holidays.write_csv(folder / "holidays_events.csv")
    with (folder / "sales.csv").open("wb") as file:
        first_id = 0
        for day, lift, count in zip(days, lifts, rows_per_day(n_rows, len(days)), strict=True):
            if count:
                sales = chain.sales_on(day, lift, count).with_row_index("id", first_id)
                sales.write_csv(file, include_header=first_id == 0)
                first_id += int(count)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=FULL_ROWS)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    write(arguments.folder, arguments.rows, arguments.seed)
