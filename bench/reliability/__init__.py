"""Trials of what must hold under faults and load. The tests run each at a small size."""
