"""How long instructions take, and the buses that cores share."""
