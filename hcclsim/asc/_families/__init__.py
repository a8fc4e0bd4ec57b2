"""Each module puts one family of instructions in the table, and lists its public types.

A row enters the table when its module is imported. So an import here that looks unused is needed.
"""
