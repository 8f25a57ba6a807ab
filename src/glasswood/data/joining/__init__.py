"""Side tables, joined so that no row is lost, multiplied or moved."""
