"""Taking in a model that was fitted elsewhere, so that it can be studied like our own."""
