"""Walls with known cracks, for training, tests and the example."""
