"""Collectives without their data: who sends what to whom, over which link, and for how long."""
