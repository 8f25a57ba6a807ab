"""From rows to something that predicts: features, the forest, and the baselines beside it."""
