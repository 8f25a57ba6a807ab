"""Can the score be trusted? Each module looks for one kind of trouble, and gives Findings."""
