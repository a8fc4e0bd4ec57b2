"""Facts with no behaviour of their own: types, enums, struct layouts and chip profiles."""
