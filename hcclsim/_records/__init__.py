"""What ranks tell the launcher about their virtual time."""
