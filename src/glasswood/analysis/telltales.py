"""Which columns could give away who a row is?"""

from glasswood.analysis.case import Case
from glasswood.analysis.trust.gathering import gather
from glasswood.data.encoding.columns import CategoryColumn

CROWD = 5
"""A value that this many rows share singles out none of them."""


def telltales(case: Case) -> frozenset[str]:
    """Ids, and categories with a rare level."""
    categories = [it.name for it in case.schema.columns if isinstance(it, CategoryColumn)]
    counts = {name: case.usual.frame[name].drop_nulls().unique_counts() for name in categories}
    rare = [name for name in categories if (counts[name] < CROWD).any()]
    return frozenset([*rare, *gather(case).table.filter(code="id-column")["column"]])
