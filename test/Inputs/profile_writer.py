"""Writes profiles from the description of the format, with no help from our own encoder.

usage: profile_writer.py SEED FILE    writes a random profile with every kind of record
"""

import random
import struct
import sys
from pathlib import Path
from typing import Sequence

PROCESS, MODULE, CONTEXT, NOTE, TIMELINE, SNAPSHOT, MARK_BUFFERS = range(1, 8)
KERNEL, DISPATCH, LAUNCH_STACK, DISPATCH_TIMES = range(16, 20)
STATUS, TOTALS, PEAK, LEAKS, FAULT, HOST_DETAIL = range(64, 70)
SPACES = ["host", "device", "managed", "pinned", "pool", "opencl"]
ALL_MEASURED, EXITED, DEVICE_VISIBLE = 15, 1, 4


def crc32c(data: bytes) -> int:
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    return crc ^ 0xFFFFFFFF


def uleb(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + uleb(value >> 7)


def header(version: int = 1) -> bytes:
    return b"GPUMEMPF" + struct.pack("<I", version)


def record(kind: int, fields: Sequence[int] = (), rows: Sequence[Sequence[int]] = (),
           strings: Sequence[str] = ()) -> bytes:
    numbers = [kind, len(fields), *fields, len(rows), len(rows[0]) if rows else 0,
               *(cell for row in rows for cell in row), len(strings)]
    payload = b"".join(map(uleb, numbers))
    payload += b"".join(uleb(len(text.encode())) + text.encode() + b"\0" for text in strings)
    return struct.pack("<II", len(payload), crc32c(payload)) + payload


class RandomProfile:
    """`records` is the file; `allocated` is the bytes allocated in each space."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.allocated = dict.fromkeys(SPACES, 0)
        self.totals: list[tuple[int, str, int]] = []  # A record's index, its space and its bytes.
        self.ids = list(range(1, self.random.randint(2, 12)))
        self.records = [
            header(),
            record(PROCESS, [1000 + seed, 1, seed, seed + 1], [], ["node", "./app", "/app", ""]),
            record(MODULE, [1, 0, 0, 0], [], ["app", ""]),
            record(NOTE, [0], [], [f"note {seed % 3}"]),
        ]
        for context in self.ids:
            self.add_context(context)
        self.add_history()
        self.records.append(record(STATUS, [0, 10**9, ALL_MEASURED, EXITED, 0]))

    def allocated_before(self, offset: int) -> dict[str, int]:
        """`allocated`, for only the records that end at or before that byte."""
        sums = dict.fromkeys(SPACES, 0)
        for index, space, allocated in self.totals:
            if len(b"".join(self.records[:index + 1])) <= offset:
                sums[space] += allocated
        return sums

    def counts(self, length: int) -> list[int]:
        return [self.random.getrandbits(self.random.choice([1, 8, 20, 40])) for _ in range(length)]

    def stack(self) -> list[list[int]]:
        return [[1, self.random.randint(1, 3)] for _ in range(self.random.randint(0, 2))]

    def add_context(self, context: int) -> None:
        space = self.random.choice([0, 0, 0, 1, 1, 2, 3, 4, 5])
        allocs, size = self.random.randint(1, 1000), self.counts(1)[0]
        self.allocated[SPACES[space]] += allocs * size
        self.totals.append((len(self.records) + 1, SPACES[space], allocs * size))
        accesses = self.counts(1)[0]
        totals = [context, DEVICE_VISIBLE * (space != 0), allocs, allocs - 1, allocs * size, 1,
                  size, size, 1, size, 0, 5, accesses, *self.counts(6), 0,
                  allocs, allocs * size, size, size, 2 * accesses, *self.counts(15)]
        self.records += [
            record(CONTEXT, [context, space, 0, context], self.stack(),
                   ["malloc", "arena" * (space == 4)]),
            record(TOTALS, totals),
            record(LEAKS, [context, *self.counts(8)]),
            record(HOST_DETAIL, [context, *self.counts(36)]),
        ]

    def add_history(self) -> None:
        times = [*sorted(self.random.sample(range(2**29), 5)), self.random.randrange(2**29, 10**9)]
        self.records += [record(TIMELINE, [], [[time, *self.counts(13)] for time in times]),
                         record(KERNEL, [1], [], ["_Z4stepPf"]),
                         record(LAUNCH_STACK, [1], self.stack(), ["hipLaunchKernel"])]
        for step, time in enumerate(times[:self.random.randint(0, 6)], 1):
            chosen = self.random.sample(self.ids, self.random.randint(0, len(self.ids)))
            self.records += [
                record(SNAPSHOT, [time, step], [[c, step, 64 * step * c] for c in chosen], ["i"]),
                record(MARK_BUFFERS, [step], [[step, 1, 4096 * step, 64, step - 1]]),
                record(DISPATCH, [step - 1, 1, 0, time, 0, 64, 1, 1, 64, 1, 1, 0, 64,
                                  2, 1, 1, 1, 17, 24],
                       [[context, *self.counts(7)] for context in chosen]),
                record(DISPATCH_TIMES, [], [[step - 1, time, *self.counts(1)]]),
            ]
        self.records += [record(PEAK, [space, times[2], *self.counts(1)]) for space in range(6)]
        self.records.append(record(FAULT, [1, self.random.randint(0, 3), 1, 2, 8, 4, 8],
                                   self.stack()))


if __name__ == "__main__":
    Path(sys.argv[2]).write_bytes(b"".join(RandomProfile(int(sys.argv[1])).records))
