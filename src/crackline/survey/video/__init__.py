"""Videos and cameras: follow the motion, inspect chosen frames, and report each crack once."""
