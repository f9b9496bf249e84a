"""Makes random scripts for run_script.c, which have no race and read only what they wrote."""

import random
from typing import NamedTuple

NO_BLOCK = 0
LAUNCHES = ("copy", "fill", "bump")
READS_BLOCK = ("bump", "get", "load", "swab")
READS_OTHER = ("copy", "transfer", "upload", "host_realloc")
WRITES_BLOCK = ("set", "put", "upload", "transfer", "copy", "fill", "bump", "store")
IN_STREAM = ("set", "put", "upload", "transfer", "get", *LAUNCHES)
WAITS_FOR_STREAM = ("wait", "get", "upload")


class Step(NamedTuple):
    """`offset` is into `block`. `other` is read from its start, or only passed to a kernel."""
    name: str
    stream: int = 0
    block: int = NO_BLOCK
    other: int = NO_BLOCK
    offset: int = 0
    length: int = 0
    value: int = 0

    def touched(self) -> list[int]:
        return [self.block, self.other] if self.name in READS_OTHER else [self.block]


class Streams:
    """Knows in which stream each block has work that the host has not waited for."""

    def __init__(self) -> None:
        self.busy: dict[int, int] = {}

    def rivals(self, step: Step) -> set[int]:
        if step.name not in IN_STREAM:
            return set()
        return {self.busy[block] for block in step.touched() if block in self.busy} - {step.stream}

    def run(self, step: Step) -> None:
        if step.name in IN_STREAM:
            self.busy.update({block: step.stream for block in step.touched()})
        if step.name in WAITS_FOR_STREAM:
            self.busy = {block: at for block, at in self.busy.items() if at != step.stream}
        if step.name == "wait_all":
            self.busy = {}


def has_race(steps: list[Step]) -> bool:
    streams = Streams()
    for step in steps:
        if streams.rivals(step):
            return True
        streams.run(step)
    return False


class Script:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.steps: list[Step] = []
        self.streams = Streams()
        self.stream_count = self.random.choice([1, 2, 3])
        self.size: dict[int, int] = {}
        self.written: dict[int, int] = {}  # Of each live block, how many ints from its start.
        self.on_host: set[int] = set()

    def add(self, step: Step) -> None:
        for stream in sorted(self.streams.rivals(step)):
            self.add(Step(self.random.choice(["wait", "wait", "wait_all"]), stream))
        self.streams.run(step)
        self.steps.append(step)
        if step.name in WRITES_BLOCK:
            self.written[step.block] = max(self.written[step.block], step.offset + step.length)

    def allocate(self, name: str, size: int, old: int = NO_BLOCK) -> int:
        block = len(self.size) + 1
        self.size[block] = size
        self.written[block] = self.written.pop(old, 0)
        if name != "device_alloc":
            self.on_host.add(block)
        self.add(Step(name, block=block, other=old, length=size))
        return block

    def free(self, block: int) -> None:
        del self.written[block]
        self.add(Step("host_free" if block in self.on_host else "device_free", block=block))

    def stretch(self, end: int, last_start: int) -> tuple[int, int]:
        if self.random.random() < 0.6:
            return 0, end
        start = self.random.randint(0, min(last_start, end - 1))
        return start, self.random.randint(1, end - start)

    def use(self, block: int, partner: int, stream: int) -> None:
        name = self.random.choice(
            ["store", "store", "load", "swab"] if block in self.on_host else
            ["set", "put", "upload", "transfer", "copy", "fill", "fill", "bump", "bump", "get"])
        end = self.written[block] if name in READS_BLOCK else self.size[block]
        if not end:
            return
        offset, length = self.stretch(end, self.written[block])
        if name in READS_OTHER:
            length = min(length, self.written[partner])
            if not length or partner == block or (name == "upload") != (partner in self.on_host):
                return
        elif name not in LAUNCHES or partner in self.on_host:
            partner = NO_BLOCK
        self.add(Step(name, stream, block, partner, offset, length, self.random.randint(1, 255)))

    def phase(self) -> None:
        """Works for a while on a few blocks, mostly in one stream."""
        blocks = self.random.sample(sorted(self.written), min(len(self.written), 3))
        stream = self.random.randrange(self.stream_count)
        for _ in range(self.random.choice([3, 6, 30])):
            if self.random.random() < 0.05:
                stream = self.random.randrange(self.stream_count)
            self.use(self.random.choice(blocks), self.random.choice(blocks), stream)
        last = blocks[0]
        if last in self.on_host and self.random.random() < 0.5:
            self.allocate("host_realloc", self.size[last] + 1024, last)
        elif len(self.written) > 3 and self.random.random() < 0.3:
            self.free(last)


def add_phases(script: Script) -> None:
    for _ in range(script.random.randint(5, 9)):
        script.allocate("device_alloc", script.random.choice([1024, 1024, 2048, 4096]))
    for _ in range(3):
        script.allocate("host_alloc", 40000)
    for _ in range(script.random.randint(4, 8)):
        if script.random.random() < 0.3:
            script.allocate("device_alloc", 1024)
        script.phase()


def add_pipelines(script: Script) -> None:
    """Each has a buffer of its own on the way to its result, which only sometimes can be shared."""
    pairs = [[script.allocate("device_alloc", script.random.choice([1024, 2048])) for _ in range(2)]
             for _ in range(3)]
    for middle, result in pairs:
        stream = script.random.randrange(script.stream_count)
        script.add(Step("put", stream, middle, length=1024, value=middle))
        script.use(middle, result, stream)
        script.add(Step("copy", stream, result, middle, length=1024))
        if script.random.random() < 0.3:
            script.add(Step("wait", script.random.randrange(script.stream_count)))
    for _, result in pairs:
        script.add(Step("get", block=result, length=1024))


def random_script(seed: int) -> list[Step]:
    script = Script(seed)
    if seed % 3:
        add_phases(script)
    else:
        add_pipelines(script)
    for block in sorted(script.written):
        script.free(block)
    return script.steps
