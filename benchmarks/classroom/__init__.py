"""A class of simulated students on a real server. `python -m benchmarks.classroom` runs it."""
