"""The Schema: a typed frame in, a matrix of features out, the same way every time."""
