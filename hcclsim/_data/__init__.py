"""The lowest layer: types, enums, structs, chip profiles, argument checks and users' files."""
