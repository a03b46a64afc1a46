"""What the papers published."""
