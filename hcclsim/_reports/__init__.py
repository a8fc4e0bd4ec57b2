"""What a finished job is turned into: its summary, and its report, trace and page."""
