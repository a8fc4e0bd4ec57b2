"""An operator project's host code, which runs as a program of its own beside each rank."""
