"""What can answer a question. Each back end is an async iterator of events."""
