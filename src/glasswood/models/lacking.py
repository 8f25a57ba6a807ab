"""Refusing what a Study of someone else's model cannot do."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from glasswood.errors import InputError

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

OWN_FIT = (
    "a Study that fitted its own forest, and this one was made by from_model. Make one from the "
    "table, with gw.Study(table, target)"
)
TREES = "the model's trees. Use a tree or a random forest, Glasswood's or scikit-learn's"
TRAINING_ROWS = "the rows that the model was fitted on. Pass train=(X, y) to Study.from_model"


class Lacking(InputError):
    """Raised where the need shows. The verb that it passes through adds its own name."""

    def __init__(self, need: str, who: str = "This") -> None:
        super().__init__(need, who)
        self.need, self.who = need, who

    def __str__(self) -> str:
        return f"{self.who} needs {self.need}."


def refusing_by_name(verb: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    @wraps(verb)
    def named(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Answer:
        try:
            return verb(*arguments, **keywords)
        except Lacking as lacking:
            raise Lacking(lacking.need, f"Study.{verb.__name__}") from None

    return named


class OwnFitOnly:
    """Stands in for a member that is set only where a Study does the fitting."""

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        if instance is None:
            return self
        raise Lacking(OWN_FIT)


OWN_FIT_ONLY: Any = OwnFitOnly()
