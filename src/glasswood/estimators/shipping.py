"""Saving and exporting a fitted estimator."""


class Shippable:
    """Needs only `get_params` and the fitted members."""
