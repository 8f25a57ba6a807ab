"""Every verb that answers with a Result, as a user would type it."""

SETUP = """
import polars as pl
from sklearn.linear_model import Ridge
from tables import sales

import glasswood as gw

table = sales(600).with_columns(area=pl.col("size") * 2.5)
study = gw.Study(table, "price", time="sold", test=True, history=["region"], n_estimators=10)
bands = table.with_columns(price=pl.format("from {}", pl.col("price") // 50 * 50))
classes = gw.Study(bands, "price", n_estimators=10)
"""

VERBS = [
    "study.splits()",
    "study.score()",
    "study.score().fit",
    "study.backtest(2)",
    "study.trials()",
    "study.compare(Ridge())",
    "study.tune(candidates=2, windows=1)",
    "study.coverage()",
    "study.importance()",
    "study.stability(2)",
    "study.redundancy()",
    "study.simplify().simplification",
    "study.dependence('size')",
    "study.dependence('region')",
    "study.dependence('size', 'region')",
    "study.dependence('size', 'area')",
    "study.interactions()",
    "study.explain(table[:1])",
    "study.explain()",
    "study.difference(table[:1], table[1:2])",
    "study.similar(table[:1])",
    "study.tree(2)",
    "study.components()",
    "study.boundary('size', 'region')",
    "study.confidence('region')",
    "study.leakage()",
    "study.drift()",
    "study.diagnose()",
    "study.findings()",
    "study.what_if({'region': 'North'})",
    "study.optimize({'region': ['North', 'South']})",
    "study.levers(['region'])",
    "study.unseal()",
    "classes.score().confusion",
    "classes.score().discrimination",
    "classes.calibration()",
    "classes.tree(2)",
]
