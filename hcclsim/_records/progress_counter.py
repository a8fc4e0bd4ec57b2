"""How far a rank has come, in memory that its launcher can read without disturbing it."""

COUNTER_BYTES = 128
_LAUNCHES, _CORES, _CORES_LEFT, _TIME = range(4)
_NAME_START = 32


class ProgressCounter:
    """Reads are not synchronised with writes, so the launcher may only display them."""

    def __init__(self, memory: memoryview | None = None) -> None:
        memory = memory or memoryview(bytearray(COUNTER_BYTES))
        self._numbers, self._name = memory[:_NAME_START].cast("q"), memory[_NAME_START:]
        self.clock = self._numbers[_TIME:]  # A Timeline writes its one element.

    def start(self, kernel: str, cores: int) -> None:
        name = kernel.encode(errors="replace")[: len(self._name)]
        self._name[:] = name.ljust(len(self._name), b"\0")
        self._numbers[_LAUNCHES] += 1
        self._numbers[_CORES], self._numbers[_CORES_LEFT] = cores, 0

    def core_left(self) -> None:
        self._numbers[_CORES_LEFT] += 1

    @property
    def position(self) -> tuple[int, int, int]:
        """Its launches, the cores that have left the latest, and its virtual time."""
        return self._numbers[_LAUNCHES], self._numbers[_CORES_LEFT], self._numbers[_TIME]

    @property
    def have_all_left(self) -> bool:
        return self._numbers[_CORES_LEFT] == self._numbers[_CORES]

    @property
    def doing(self) -> str:
        launches, cores, left, _ = self._numbers
        kernel = bytes(self._name).rstrip(b"\0").decode(errors="replace")
        if left < cores:
            return f"launch {launches} ({kernel}), {left} of {cores} cores done"
        return f"host code after launch {launches}" if launches else "host code"
