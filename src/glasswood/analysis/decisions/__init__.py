"""What should we do? `what_if`, `optimize` and `levers` are the ways in, on one `simulation`."""
