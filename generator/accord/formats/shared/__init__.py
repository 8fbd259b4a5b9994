"""What several formats' readers have in common."""
