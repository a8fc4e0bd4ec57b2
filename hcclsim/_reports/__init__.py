"""What a finished job is turned into: its summary, and the files of --report, --trace and --html."""
