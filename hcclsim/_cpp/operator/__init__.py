"""`load_operator`: a project's folder, its OpDef, and a call from its arguments to its launch."""
