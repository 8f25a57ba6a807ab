"""The search behind `tune`: the settings on offer, how one is scored, and who gets the trees."""
