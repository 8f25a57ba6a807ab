"""Results in, one offline page out. Nothing is computed here."""
