"""What the vector units compute in each lane, as pure functions on arrays of any shape."""
