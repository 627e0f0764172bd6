"""The benchmark behind scripts/bench. Only generate.py needs more than the standard library."""
