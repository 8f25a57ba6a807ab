"""Which columns matter? `ranking` is the way in, and `shuffling` has the numbers alone."""
