"""Coding agents that run beside the editor."""
