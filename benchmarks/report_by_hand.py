"""The basic analyses of a table with scikit-learn, SciPy and shap, as they are usually written.

python benchmarks/report_by_hand.py BULLDOZERS.csv FOLDER
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import shap
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.ensemble import RandomForestRegressor
from sklearn.inspection import PartialDependenceDisplay, permutation_importance

source, folder = map(Path, sys.argv[1:])


def save(name):
    plt.savefig(folder / f"{name}.png", bbox_inches="tight")
    plt.close("all")


table = pd.read_csv(source, parse_dates=["saledate"], low_memory=False).sort_values("saledate")
y, dates = np.log1p(table.pop("SalePrice")), table.pop("saledate").dt
table = table.assign(
    month=dates.month, day=dates.day, weekday=dates.day_of_week, week=dates.day_of_year // 7
)
for name in table.select_dtypes(exclude="number"):
    table[name] = table[name].astype("category").cat.codes
X = table.fillna(table.median()).astype(float)
cut = int(0.8 * len(X))
X_train, y_train, X_valid, y_valid = X[:cut], y[:cut], X[cut:], y[cut:]

forest = RandomForestRegressor(100, min_samples_leaf=3, max_features=0.5, n_jobs=2, random_state=0)
print("R²", forest.fit(X_train, y_train).score(X_valid, y_valid))

shuffled = permutation_importance(
    forest, X_valid, y_valid, n_repeats=3, max_samples=2000, random_state=0
)
importance = pd.Series(shuffled.importances_mean, X.columns).nlargest(15)
importance[::-1].plot.barh()
save("importance")

distance = 1 - X_train.sample(1000, random_state=0).rank().corr().abs().fillna(0)
linkage = hierarchy.linkage(squareform(distance, checks=False), "average")
hierarchy.dendrogram(linkage, labels=list(X.columns), orientation="left")
save("dendrogram")

for name in importance.index[:4]:
    rows = X_train.sample(500, random_state=0)
    PartialDependenceDisplay.from_estimator(forest, rows, [name], grid_resolution=20, kind="both")
    save(f"dependence-{name}")

explained = shap.TreeExplainer(forest)(X_valid[:100])
shap.plots.waterfall(explained[0], show=False)
save("waterfall")
shap.plots.beeswarm(explained, show=False)
save("shap")
