"""The only Numba code: ranking, split search, growth and walks.

Kernels trust their arguments. The `forest` package checks them and fixes their types.
"""
