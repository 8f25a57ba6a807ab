"""The Forest, and how it is fitted and asked. Numeric arrays in, numeric arrays out."""
