"""Plain typed values that the rest of the package shares."""
