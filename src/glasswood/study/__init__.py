"""A table, a forest fitted to it, and the questions that can be asked of them.

Each module adds one family of verbs, which only delegate.
"""

from glasswood.study.shipping import Shipping


class Study(Shipping):
    """Reads a table, holds out some rows, and fits a forest on the rest.

    Args:
        data: A file; a folder of parts, or a pattern; or a pandas, Polars, Arrow or Dask frame.
            A large table is streamed.
        target: The column to predict.
        time: A column of dates or numbers. The latest rows are held out, not random ones.
        group: A column such as a customer. Whole groups are held out.
        log_target: Fit log(1 + target), so that relative errors count.
        clip_negative: Take negative targets as 0.
        task: "regression" or "classification", where the guess would be wrong.
        join: Side tables: paths such as "airports.csv:dest=faa", frames, or `gw.Join`s.
        known: Columns that are known in advance, and so are not suspected of leaking.
        seed: Fixes the split, the forest and every sample.
        **options: Those below; those of `gw.read` and `gw.Encoder`, such as sheet and drop; and
            the forest's parameters, such as n_estimators and n_jobs.

    Options:
        validation: The share of rows to hold out, or a table of one's own.
        horizon: The length of the validation period, such as "6w".
        cutoff: The first time that is held out.
        future: The table that will be predicted, whose period sets the horizon.
        test: Rows to seal until `unseal`: True, a share, or a table.
        recent: The length of the latest period, such as "2y", if older rows are not to be used.
        baseline: The columns that the baseline groups by. Found if not given.
        baseline_period: How far back the baseline looks. Found if not given.
        history: True, or the columns to group by, to add the target's past as features.
        recency: True, or a half-life, to give recent rows more weight.
        trend: Columns for a straight line under the forest, which goes on beyond the training
            rows; True for the time; or False. By default the time, if that wins a back-test.
        trial: False to use history and recency even if they lose their back-test.
        memory: The most that it may take, such as "8GB". By default, 4 GB.
        client: A Dask client, or a scheduler's address. Its workers read and grow.
    """
