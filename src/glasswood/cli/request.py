"""The Study that a command's file and options ask for."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from glasswood.cli.groups import Group, Reading, Scaling, with_groups
from glasswood.cli.study_options import Columns, ForestOptions, StudyOptions, Testing
from glasswood.cli.tables import TableFile
from glasswood.files import check_destination

if TYPE_CHECKING:
    from glasswood.study import Study


class Request(NamedTuple):
    file: Path
    keywords: dict[str, Any]
    reading: dict[str, Any]

    def study(self, output: Path | None = None) -> "Study":
        """An output that would replace the data is refused: if it can be, before any work."""
        if output := output and output.expanduser():
            from glasswood.data.reading.folders import paths_of

            check_destination(output, paths_of(self.file))
        from glasswood.study import Study

        study = Study(self.file, **self.keywords, **self.reading)
        if output:
            check_destination(output, study.files)
        return study


@with_groups
def request_for(
    file: TableFile,
    question: StudyOptions,
    testing: Testing,
    columns: Columns,
    reading: Reading,
    forest: ForestOptions,
    scaling: Scaling,
) -> Request:
    return Request(file, question | testing | columns | forest | scaling, reading)


Asking = Annotated[Request, Group(request_for)]
