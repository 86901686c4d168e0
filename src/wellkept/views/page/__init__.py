"""What the Memory page shows."""
