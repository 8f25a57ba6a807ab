"""Three predictions that show how the model reasons: a typical one, an extreme, and the worst."""

from dataclasses import replace

import numpy as np

from glasswood.analysis.case import Case
from glasswood.analysis.contributions import Attribution
from glasswood.analysis.explaining.accounts import Account, single
from glasswood.analysis.explaining.asked import Asked
from glasswood.results.breakdowns import Breakdown, brief
from glasswood.wording import rounded

MOST_SEARCHED = 20_000


def examples(case: Case) -> dict[str, Breakdown]:
    """By title. The titles are true of the validation rows, or of a sample of them."""
    asked, target = Asked.of(case, None, MOST_SEARCHED), case.target
    predicted, actual = case.predict(asked.features()), case.validation.targets[asked.rows]
    attribution, found = Attribution.choose(case, None, apart=False), {}
    if target.classes is None:
        levels, extreme = predicted[:, 0], "The highest prediction"
        misses = np.abs(target.in_own_units(levels) - target.in_own_units(actual))
    else:
        levels, extreme = predicted.max(axis=1), "The most confident prediction"
        misses = levels - predicted[np.arange(len(actual)), actual]
    middling = np.argsort(np.abs(levels - np.median(levels)), kind="stable")[
        : 1 + len(levels) // 10
    ]
    typical = middling[np.argsort(misses[middling], kind="stable")[len(middling) // 2]]
    chosen = {"A typical prediction": typical, extreme: levels.argmax()}
    if misses.any():
        chosen["The worst miss"] = misses.argmax()
    for row, title in {row: title for title, row in chosen.items()}.items():  # each row once
        one, output = asked.take(np.array([row])), int(predicted[row].argmax())
        baseline, values = attribution.of(one.features())
        account = Account(target, output, attribution.names, baseline[output], values[:, :, output])
        result = single(account, one, float(predicted[row, output]))
        real = target.as_written(actual[[row]])[0]
        said = rounded(real) if target.classes is None else brief(real)
        outcome = f"The real {target.name} was {said}."
        found[title] = replace(
            result, headline=f"{result.headline} {outcome}", notes=(attribution.note, *result.notes)
        )
    return found
