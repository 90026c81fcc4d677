"""Each end of each control of every lab, timed in the page and through the export: `python -m benchmarks.walk`."""
