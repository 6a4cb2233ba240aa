"""Measurements of vimai. `python -m bench` times it."""
