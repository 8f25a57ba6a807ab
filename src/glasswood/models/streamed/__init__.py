"""The parts of a fit that go through a whole table, where memory holds only a sample."""
