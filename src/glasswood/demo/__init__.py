"""A real table to try Glasswood on. data/README.md says where it comes from."""
