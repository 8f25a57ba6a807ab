"""Should the model be relied on?"""

from typing import Any

from glasswood.analysis.case import Case
from glasswood.analysis.phrases import series
from glasswood.analysis.verdicts import FEWEST_JUDGED
from glasswood.models.learner import BASELINE_NAMES, GROUP_MEAN
from glasswood.results.findings import Findings
from glasswood.results.scores import Scores
from glasswood.results.verdict import Verdict
from glasswood.wording import counted, percent, rounded

MISLEADING = {
    "structural-zeros": "it counts rows where {column} alone shows that {target} is zero",
    "placeholder-target": "some values of {target} seem to be a code for unknown",
    "duplicate-rows": "it was tested on copies of rows that it had learned from",
    "shared-entities": "it was tested on the same values of {column} that it had learned from",
    "undeclared-time": "it was tested on random rows, and later ones by {column} are harder",
}
"""Besides leaks, the findings that make the score itself untrue."""

WORRYING = {
    "changed-world": "The test rows behave unlike those that it learned from, so it may go stale.",
    "new-groups": "It does worse on groups that it has not met.",
    "unfamiliar-rows": "It does worse on values that it has not met, as in {column}.",
    "extrapolation": "It does not follow the trend in {column} beyond what it has seen.",
    "drift-harmful": "{column} has changed since it learned, and now misleads it.",
    "capped-target": "{target} is cut off at a ceiling, so higher values cannot be predicted.",
    "unexplained-zeros": "{target} has zeros that nothing in the table explains.",
    "little-signal": "The columns say little about {target}.",
}
OPEN_QUESTION = "An open question about {column} affects its error."

COSTLY = 0.1
LITTLE_EXPLAINED = 0.3


def verdict(case: Case, scores: Scores, findings: Findings) -> Verdict:
    sets = {row["set"]: row for row in scores.table.iter_rows(named=True)}
    own = sets[scores.lead]
    baselines = {it: sets[name] for it, name in BASELINE_NAMES.items() if name in sets}
    faults, cautions = weigh_findings(findings, case.target.name)
    doubted = (
        "this score until the questions about the data are settled" if faults else "this model"
    )
    faults += scores.doubts
    if own["rows"] < FEWEST_JUDGED:
        faults.append(f"It was tested on only {counted(own['rows'], 'row')}, too few to judge by.")
    elif not scores.is_large_enough:
        cautions.append("The test is too small, or too uneven, to measure the error closely.")
    if not baselines:
        cautions.append("Without the training rows, there is no baseline to compare it with.")
    if 0 <= (share := own.get("r2") or 1) < LITTLE_EXPLAINED:
        cautions.append(
            f"It explains only {percent(share)} of the variation in {case.target.name}, so it is "
            "a guide to averages, not to single cases."
        )
    performance, figures = in_figures(case, own, baselines)
    if faults:
        return Verdict(
            "no", f"Do not rely on {doubted}.", performance, (*faults, *cautions), figures
        )
    if cautions:
        return Verdict("with care", "Use this model with care.", performance, (*cautions,), figures)
    reason = "Its lead over the baseline is more than chance, and no check found a serious fault."
    advice = "This model can be relied on, for rows like those that it was tested on."
    return Verdict("yes", advice, performance, (reason,), figures)


def weigh_findings(findings: Findings, target: str) -> tuple[list[str], list[str]]:
    """Reasons not to rely on the model, and reasons for care."""
    faults, cautions = [], []
    leaky = findings.table.filter(findings.table["code"].str.starts_with("leak-"))["column"]
    if len(leaky):
        named = series(leaky.unique(maintain_order=True), most=4)
        faults.append(f"{named} may give the answer away, which would make the score too good.")
    for entry in findings.entries:
        code, names = entry.code, {"target": target, "column": entry.column or "the rows"}
        is_costly = (entry.cost or 0) >= COSTLY
        if code == "structural-zeros" or (code in MISLEADING and is_costly):
            faults.append(f"The score misleads: {MISLEADING[code].format_map(names)}.")
        elif code in MISLEADING and entry.cost != 0:
            cautions.append(f"The score may be off: {MISLEADING[code].format_map(names)}.")
        elif (code in WORRYING and entry.cost is None) or (is_costly and "leak" not in code):
            cautions.append(WORRYING.get(code, OPEN_QUESTION).format_map(names))
    return faults, cautions


def in_figures(
    case: Case, own: dict[str, Any], baselines: dict[str, dict[str, Any]]
) -> tuple[str, dict[str, str]]:
    """Beside the baseline that does best by the measure that is quoted."""
    is_quantity, name = case.target.classes is None, case.target.name

    def error(row: dict[str, Any]) -> float:
        return float(row["mae"] if is_quantity else 1 - row["accuracy"])

    def quoted(row: dict[str, Any]) -> str:
        return rounded(row["mae"]) if is_quantity else percent(row["accuracy"])

    title, feat = "Predicted correctly", f"gets {name} right {quoted(own)} of the time"
    if is_quantity:
        title, feat = "Average miss", f"misses {name} by {quoted(own)} on average"
    said = f"On {counted(own['rows'], 'test row')}, the model {feat}."
    figures = {title: quoted(own)}
    if baselines:
        key = min(baselines, key=lambda it: error(baselines[it]))
        rival, rule = baselines[key], case.subject.baselines[key].description
        outcome = f"misses by {quoted(rival)}" if is_quantity else f"gets {quoted(rival)} right"
        way = "A simple rule" if key == GROUP_MEAN else "One guess for every row"
        said += f" {way} ({rule}) {outcome}."
        figures["For the baseline"] = quoted(rival)
        gain = 1 - error(own) / error(rival) if error(rival) else 0
        figures["Error saved"] = percent(gain) if gain > 0 else "none"
    return said, figures
