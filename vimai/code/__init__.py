"""The user's project: its root, its functions, its secrets, and tools that read it."""
