"""The 950's register unit: vector functions, their hardware loops and their view of UB."""
