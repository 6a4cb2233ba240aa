"""The process that an editor keeps: JSON lines on standard input and output."""
