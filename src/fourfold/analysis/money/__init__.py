"""What the mistakes cost, at flat prices or at each row's own amount."""
