"""Simulated businesses, whose best actions are known."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy.special import expit

import glasswood as gw

PRICES = np.linspace(6, 25, 20)


def customers(n, seed=0, *, is_sharp=True):
    """Half had an offer, at random. The calm stay anyway, and the angry leave anyway."""
    random = np.random.default_rng(seed)
    frame = pl.DataFrame(
        {
            "anger": random.uniform(0, 10, n),
            "tenure": random.integers(1, 72, n),
            "usage": random.normal(size=n),
            "region": random.choice(["North", "South", "East", "West"], n),
            "age": random.integers(18, 80, n),
            "worth": random.lognormal(5.5, 0.4, n).round(),
            "offer": random.random(n) < 0.5,
        }
    )
    return frame.with_columns(stays=random.random(n) < staying(frame, is_sharp=is_sharp))


def staying(frame, *, is_sharp=True):
    anger, tenure, offer = (frame[it].to_numpy() for it in ("anger", "tenure", "offer"))
    if not is_sharp:
        return expit(4.5 - 0.9 * anger + tenure / 72 + offer * 2 * expit((45 - tenure) / 6))
    return np.select([anger < 4, anger > 7.5], [0.93, 0.08], 0.4 + 0.4 * offer * (tenure < 48))


def shoppers(n, seed=0):
    """Prices were drawn at random. Students and the poor are the quickest to walk away."""
    random = np.random.default_rng(seed)
    frame = pl.DataFrame(
        {
            "income": random.uniform(20, 100, n),
            "kind": random.choice(["student", "family", "business"], n),
            "visits": random.integers(1, 10, n),
            "noise": random.normal(size=n),
            "unit_cost": random.uniform(3, 6, n),
            "price": random.uniform(6, 25, n),
        }
    )
    return frame.with_columns(units=random.poisson(demand(frame)))


def demand(frame):
    patience = frame["kind"].replace_strict({"student": 2.0, "family": 5.0, "business": 10.0})
    patience = (patience + frame["income"] / 25).to_numpy()
    return (20 + 2 * frame["visits"].to_numpy()) * np.exp(-frame["price"].to_numpy() / patience)


class Trial(NamedTuple):
    study: Any
    rows: pl.DataFrame
    lever: str
    costs: dict  # of each value, where there is a budget
    objective: str
    worth: Any  # the objective's true value for each row of a frame
    budget: float
    always_pays: bool

    def judge(self, *, has_budget):
        """The true gain over the best possible; the promised gain, and the predicted, over that."""
        rows, lever, budget = self.rows, self.lever, self.budget if has_budget else None
        costs = self.costs if has_budget or self.always_pays else dict.fromkeys(self.costs, 0)
        plan = self.study.optimize({lever: costs}, self.objective, rows, budget=budget)
        acts, present = plan.rows.sort("row"), self.worth(rows)
        paid = acts[lever].replace_strict(costs, default=0, return_dtype=pl.Float64).sum()
        assert paid <= (budget or np.inf)
        gain = (self.worth(rows.with_columns(acts[lever])) - present).sum() - paid
        each = [self.worth(rows.with_columns(**{lever: pl.lit(it)})) for it in costs]
        prices = np.array([0, *costs.values()])
        gains = np.column_stack([present, *each]) - present[:, None] - prices
        rates = np.geomspace(1e-3, 100, 200) if budget else [0]  # each gives an upper bound
        best = min((gains - it * prices).max(axis=1).sum() + it * (budget or 0) for it in rates)
        return gain / best, plan.gain / gain, acts["gain"].sum() / gain


def retention(n, seed, *, is_sharp=True):
    def worth(frame):
        return staying(frame, is_sharp=is_sharp) * frame["worth"].to_numpy()

    study = gw.Study(customers(n, seed, is_sharp=is_sharp), "stays")
    rows = customers(5_000, seed + 100).with_columns(offer=False)
    return Trial(study, rows, "offer", {True: 25}, "prediction * worth", worth, 12_500, True)


def pricing(n, seed):
    """Under a budget, the lower a price, the more it costs to advertise."""

    def worth(frame):
        return demand(frame) * (frame["price"] - frame["unit_cost"]).to_numpy()

    study, rows = gw.Study(shoppers(n, seed), "units"), shoppers(5_000, seed + 100)
    costs = {float(it): (25 - it) / 4 for it in PRICES}
    return Trial(study, rows, "price", costs, "units * (price - unit_cost)", worth, 4_000, False)


BUSINESSES = {
    "Retention, sharp types": retention,
    "Retention, blurred types": partial(retention, is_sharp=False),
    "Pricing": pricing,
}


def planted(n, seed, *, lift=1.0, confounding=0.0, kind="number"):
    """A table, the Study's options, a change, and its true mean effect."""
    random = np.random.default_rng(seed)
    a, b, c, dose = random.normal(size=(4, n))
    on = random.random(n) < expit(confounding * a)
    dose += confounding * a

    def mean(on, dose):
        level = a + np.sin(2 * b) + lift * on * (1 + (b > 0)) / 1.5 + 0.5 * dose
        return {"chance": expit(level), "log": 100 * np.exp(level / 2)}.get(kind, level)

    now, noise = mean(on, dose), random.normal(size=n)
    y = {"chance": random.random(n) < now, "log": now * np.exp(0.7 * noise - 0.245)}
    frame = pl.DataFrame({"a": a, "b": b, "c": c, "dose": dose, "on": on})
    frame = frame.with_columns(y=y.get(kind, now + noise))
    if kind == "shift":
        return frame, {}, {"dose": gw.Shift(0.5)}, 0.25
    return frame, {"log_target": kind == "log"}, {"on": True}, (mean(True, dose) - now).mean()


EFFECTS = {
    "A randomised switch": planted,
    "A weak one": partial(planted, lift=0.2),
    "A useless one": partial(planted, lift=0),
    "A switch that goes with another column": partial(planted, confounding=1),
    "A shift of a number that does": partial(planted, confounding=0.5, kind="shift"),
    "A chance": partial(planted, kind="chance"),
    "A lognormal target": partial(planted, kind="log"),
}
