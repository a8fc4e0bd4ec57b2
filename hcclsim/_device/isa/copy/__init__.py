"""Copies between memories, their atomic mode, and scalar access to memory.

copies.py moves bytes for every plain copy. ascendc.py and c_api.py have the rows, which turn each
API's units into its bytes and pitches.
"""
