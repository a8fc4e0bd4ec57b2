"""LoadData, Mmad and Fixpipe."""

__all__: list[str] = []
