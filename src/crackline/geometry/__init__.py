"""From lines to measures: width, scale, pattern, severity and depth."""
