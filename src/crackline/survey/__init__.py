"""The survey folder on disk, and the batches that fill it."""
