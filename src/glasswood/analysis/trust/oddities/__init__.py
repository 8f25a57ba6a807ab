"""Oddities of the table itself: in its values, in its target, and among its rows."""

from glasswood.analysis.case import Case
from glasswood.analysis.trust.finding import Finding
from glasswood.analysis.trust.oddities.classes import imbalanced_classes, new_classes, rare_classes
from glasswood.analysis.trust.oddities.copies import duplicate_rows
from glasswood.analysis.trust.oddities.entities import shared_entities
from glasswood.analysis.trust.oddities.heaps import capped_target, zeros
from glasswood.analysis.trust.oddities.ids import id_columns
from glasswood.analysis.trust.oddities.order import row_order, undeclared_time
from glasswood.analysis.trust.oddities.placeholders import placeholders

CHECKS = (
    placeholders,
    capped_target,
    zeros,
    duplicate_rows,
    shared_entities,
    id_columns,
    undeclared_time,
    row_order,
    new_classes,
    rare_classes,
    imbalanced_classes,
)


def findings(case: Case) -> list[Finding]:
    return [finding for check in CHECKS for finding in check(case)]
