"""From a file or frame to numbers: reading, types, the Schema, the target and the split."""
