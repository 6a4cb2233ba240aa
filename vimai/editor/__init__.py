"""What a running editor shows, and how to reach one from outside."""
