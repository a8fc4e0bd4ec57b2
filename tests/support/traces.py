"""Reads a file of --trace back."""

import json
import linecache
from collections import defaultdict


class Trace:
    def __init__(self, path):
        self.whole = json.loads(path.read_text())
        self.events = self.whole["traceEvents"]
        self._names = {
            (event["name"], event["tid" if event["name"] == "thread_name" else "pid"]): name
            for event in self.phase("M")
            if (name := event["args"].get("name"))
        }
        self.slices = defaultdict(list)
        for event in self.phase("X"):
            self.slices[self.place(event)].append(event)

    def phase(self, letter):
        return [event for event in self.events if event["ph"] == letter]

    def place(self, event):
        return self._names["process_name", event["pid"]], self._names["thread_name", event["tid"]]

    def holder(self, flow):
        slices = self.slices[self.place(flow)]
        [held] = [each for each in slices if each["ts"] < flow["ts"] < each["ts"] + each["dur"]]
        return held

    def waits(self, track, rank=0):
        """Each as its call, what it waited for, and its microseconds."""
        return [
            (each["name"], each["args"].get("waits_for"), each["dur"])
            for each in self.slices[f"rank {rank}", track]
            if each["cat"] == "wait"
        ]

    def marks(self):
        """Each as its rank, its track and its note."""
        return sorted((*self.place(each), each["args"]["note"]) for each in self.phase("i"))


def source_text(event):
    file, _, line = event["args"]["source"].rpartition(":")
    return linecache.getline(file, int(line)).strip()
