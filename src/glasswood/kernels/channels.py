"""Keeping rows in order of their labels, and giving a channel to each label that a node holds.

A plain regression has one channel, and skips all of this at compile time.
"""

from glasswood.kernels.criteria import Criterion, SquaredError, label_of
from glasswood.kernels.jit import specialised, specialises
from glasswood.kernels.ledger import Ledger, Rows


@specialised
def arrange(criterion: Criterion, ledger: Ledger, rows: Rows, arranged: Rows) -> None:
    """Copy the rows in order of their labels, and stably."""
    starts = ledger.channel_ends  # not yet in use
    for label in range(len(starts)):
        starts[label] = 0
    for row in rows:
        starts[label_of(criterion, row)] += 1
    position = 0
    for label in range(len(starts)):
        position, starts[label] = position + starts[label], position
    for row in rows:
        arranged[starts[label_of(criterion, row)]] = row
        starts[label_of(criterion, row)] += 1


@specialises(arrange, SquaredError)
def keep_order(criterion: SquaredError, ledger: Ledger, rows: Rows, arranged: Rows) -> None:
    for position in range(len(rows)):
        arranged[position] = rows[position]


@specialised
def assign_channels(criterion: Criterion, ledger: Ledger, rows: Rows) -> int:
    """Give a channel to each label that these rows hold, and return how many there are."""
    n_channels = end = 0
    while end < len(rows):
        label = label_of(criterion, rows[end])
        for leap in 64, 8, 1:
            while end + leap < len(rows) and label_of(criterion, rows[end + leap]) == label:
                end += leap
        end += 1
        ledger.channel_of_label[label], ledger.channel_ends[n_channels] = n_channels, end
        n_channels += 1
    return n_channels


@specialises(assign_channels, SquaredError)
def assign_one_channel(criterion: SquaredError, ledger: Ledger, rows: Rows) -> int:
    ledger.channel_ends[0] = len(rows)
    return 1


@specialised
def channel_of(criterion: Criterion, ledger: Ledger, row: int) -> int:
    return int(ledger.channel_of_label[label_of(criterion, row)])


@specialises(channel_of, SquaredError)
def only_channel(criterion: SquaredError, ledger: Ledger, row: int) -> int:
    return 0


@specialised
def channel_count(criterion: Criterion, stored: int) -> int:
    """A stored number of channels, as a constant where the compiler can know it."""
    return stored


@specialises(channel_count, SquaredError)
def one_channel(criterion: SquaredError, stored: int) -> int:
    return 1
