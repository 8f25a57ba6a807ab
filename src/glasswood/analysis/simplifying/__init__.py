"""The search for the columns that a model can do without."""
