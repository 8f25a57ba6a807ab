"""Files and frames, as people have them, in; a typed Polars frame out."""
