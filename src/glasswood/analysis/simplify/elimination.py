"""Dropping columns for as long as the score holds, in at most 6 log2(columns) attempts or so."""

from collections import deque
from collections.abc import Collection, Iterator
from itertools import islice, repeat
from typing import NamedTuple

from glasswood.analysis.adopted import AdoptedCase
from glasswood.analysis.likeness import Likeness, near_duplicates
from glasswood.analysis.predictability import ROWS, WELL_PREDICTED, predictability
from glasswood.analysis.simplify.audition import Audition
from glasswood.analysis.simplify.casts import Change
from glasswood.estimators.parameters import OWN_RULES, resolve_max_features
from glasswood.progress import tracked

UNIMPORTANT, COPIES, DERIVABLE = "unimportant", "near-duplicates", "predictable"
MOST_PREDICTED, MANY_COLUMNS = 30, 200
FEW_FEATURES = 32


class Step(NamedTuple):
    stage: str
    without: list[str]
    columns: int  # that are left
    max_features: int | None  # if not the Study's own
    change: float
    change_se: float
    holds: bool


class Elimination:
    """Each stage yields after every attempt, so that it can be cut short."""

    def __init__(
        self, audition: Audition, protected: Collection[str], tolerance: float, fewest: int
    ) -> None:
        """No column is dropped as unimportant once only `fewest` are left."""
        self.audition, self.protected = audition, protected
        self.tolerance, self.fewest = tolerance, fewest
        self.present = audition.full
        self.settings: dict[str, int] = {}  # in which the present forests differ from the Study's
        self.steps: list[Step] = []
        self._tried: dict[tuple[frozenset[str], int | None], Change] = {}

    def run(self, *, is_rough: bool = False) -> None:
        """A rough run stops after the first stage, which drops the most."""
        n_halvings = len(self.present.columns).bit_length()
        stages = [
            (self._drop_unimportant(), 2),
            (self._drop_copies(), 1),
            (self._drop_derivable(), 2),
            (self._drop_unimportant(), 1),
        ][: 1 if is_rough else None]
        attempts = (it for stage, turns in stages for it in islice(stage, turns * n_halvings))
        most = n_halvings * sum(turns for _, turns in stages)
        deque(tracked(attempts, most, "Dropping columns"), maxlen=0)

    def _drop_unimportant(self) -> Iterator[None]:
        """Try the weakest half, then half as many, and so on down to one; then start again.

        Shuffling can miss a column's worth, such as a date's in a trend. It would spoil every
        batch, so once it has failed alone it is set aside.
        """
        needed: set[str] = set()
        n_doubtful = 0
        while suspects := self._unimportant(needed):
            n_doubtful = n_doubtful or len(suspects)
            count = (n_doubtful + 1) // 2
            n_doubtful -= count
            if not self._attempt(UNIMPORTANT, suspects[:count]) and count == 1:
                needed.add(suspects[0])
            yield

    def _drop_copies(self) -> Iterator[None]:
        """Try all but the strongest of each group together, and split a batch that fails."""
        batches = deque([copies] if (copies := self._spare_copies()) else [])
        while batches:
            batch = batches.popleft()
            if not self._attempt(COPIES, batch) and (middle := len(batch) // 2):
                batches += batch[:middle], batch[middle:]
            yield

    def _drop_derivable(self) -> Iterator[None]:
        """One at a time, since they may follow from each other. Among many, that gains nothing."""
        if len(self.present.columns) > MANY_COLUMNS:
            return
        for name in self._droppable()[:MOST_PREDICTED]:
            case = self.present.case
            rows, number = case.some_of(case.usual.rows, ROWS), case.schema.names.index(name)
            (found,) = predictability(case, rows, Likeness.usual(case), [number])
            if (found.share or 0) >= WELL_PREDICTED:
                self._attempt(DERIVABLE, [name])
                yield

    def _droppable(self) -> list[str]:
        """The weakest first."""
        return [name for name in self.present.weakest_first if name not in self.protected]

    def _unimportant(self, needed: set[str]) -> list[str]:
        spared = needed | self.present.important(self.tolerance)
        room = max(0, len(self.present.columns) - self.fewest)
        return [name for name in self._droppable() if name not in spared][:room]

    def _spare_copies(self) -> list[str]:
        places, spare = {name: at for at, name in enumerate(self._droppable())}, []
        for group in near_duplicates(self.present.case):
            *others, _ = sorted(group, key=lambda name: places.get(name, len(places)))
            spare += [name for name in others if name in places]
        return sorted(spare, key=places.__getitem__)

    def _attempt(self, stage: str, without: list[str]) -> bool:
        kept = frozenset(self.present.columns).difference(without)
        for settings in self._settings(stage, kept):
            trial = kept, settings.get("max_features")
            # A copy carries next to nothing new, so at first it gets the benefit of the doubt.
            is_lenient = stage == COPIES and not settings
            if trial in self._tried and not self._holds(self._tried[trial], is_lenient):
                continue
            cast = self.audition.with_only(repeat(kept), **settings)
            self._tried[trial] = change = cast.change_from(self.audition.full)
            holds = self._holds(change, is_lenient)
            self.steps.append(Step(stage, without, len(kept), trial[1], *change, holds))
            if holds:
                self.present, self.settings = cast, settings
                return True
        return False

    def _settings(self, stage: str, kept: Collection[str]) -> Iterator[dict[str, int]]:
        """The Study's own; and then, if it leaves max_features to us, as many as are tried now.

        With few features, one less to try at each split can cost more than any column is worth.
        Noise would then stay, just to make up the numbers.
        """
        yield {}
        if isinstance(self.present.case, AdoptedCase):
            return
        case, own = self.present.case, self.audition.full.case.learner.forest["max_features"]
        spans = case.schema.features_of
        n_left = sum(spans[name].stop - spans[name].start for name in kept)
        setting, n_features = case.learner.forest["max_features"], case.usual.features.shape[1]
        count = resolve_max_features(setting, n_features)
        count *= 2 if stage == COPIES else 1  # a copy doubled its twin's chance of being tried
        count = min(max(count, 2), n_left)  # 1 would leave no choice
        if own in OWN_RULES and resolve_max_features(own, n_left) < count <= FEW_FEATURES:
            yield {"max_features": count}

    def _holds(self, change: Change, is_lenient: bool) -> bool:
        # Dropping noise lowers the error, and that gain must not be spent on a column of use.
        above_best = change.value - min([0, *(step.change for step in self.steps if step.holds)])
        if is_lenient:
            return above_best - change.error <= self.tolerance
        return max(change.value + change.error, above_best) <= self.tolerance
