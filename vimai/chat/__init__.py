"""A question's way from its text to a saved turn."""
