"""Simulated businesses, whose best actions are known."""

import numpy as np
import polars as pl
from scipy.special import expit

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
