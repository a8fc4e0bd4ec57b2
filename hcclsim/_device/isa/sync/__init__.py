"""Flags, barriers and mutexes.

events.py and mutexes.py order the pipes of one core, and cross_core.py has the flags between cores.
Their rows are in ascendc.py, c_api.py and builtins.py, one file for each API. Each of the other
files has one of the vendor's library calls, which are built on flags or on words in GM.
"""
