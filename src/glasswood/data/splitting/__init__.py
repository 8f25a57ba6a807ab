"""Choosing the rows that judge a model: by time, by group or at random."""
