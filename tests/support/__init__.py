"""Real editors, a scripted endpoint and a scratch machine for the tests."""
