"""Tables that are too large for memory, kept in blocks on disk or on a cluster."""
