"""Connects gdb to aicsim, and prints tensors and queues as their values. `settings.json` lies beside it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

import gdb

MARKS = 1 << 60 | 1 << 59
WINDOW_BITS = 24
MEMORIES = ["UB", "L1", "L0A", "L0B", "L0C", "the bias table", "the FixPipe buffer"]
STATES = ["free", "allocated", "queued"]
# How many elements to show of a tensor that was given no size.
UNSIZED = 16


def place(address: int) -> str:
    window, offset = divmod(address, 1 << WINDOW_BITS)
    return f"{MEMORIES[window]} at {offset}" if window < len(MEMORIES) else f"GM at {address:#x}"


def is_readable(address: int, size: int) -> bool:
    try:
        gdb.selected_inferior().read_memory(address, size)
    except gdb.MemoryError:
        return False
    return True


class Tensor:
    """A GlobalTensor or a LocalTensor. `size` is in bytes, and `None` if it is not known."""

    def __init__(self, value: gdb.Value) -> None:
        element = value.type.strip_typedefs().template_argument(0).strip_typedefs()
        self.element = element.template_argument(0) if "TensorTrait<" in str(element) else element
        self.size: int | None = None
        if "GlobalTensor<" in str(value.type.strip_typedefs()):
            self.address = int(value["marked_"]) & ~MARKS
            self.is_set = self.address != 0
            if not value["end_"].is_optimized_out and int(value["end_"]) != 0:
                self.size = max(0, (int(value["end_"]) & ~MARKS) - self.address)
        else:
            record = value["address_"]
            self.address = (int(record["logicPos"]["window_"]) & ~MARKS) + int(record["bufferAddr"])
            self.is_set = self.address >> WINDOW_BITS < len(MEMORIES)
            if not record["dataLen"].is_optimized_out and int(record["dataLen"]) != 0:
                self.size = int(record["dataLen"])

    def to_string(self) -> str:
        if not self.is_set:
            return "a tensor with no buffer"
        count = "an unknown number of" if self.size is None else self.size // self.element.sizeof
        return f"{count} {str(self.element).replace('__fp16', 'half')} in {place(self.address)}"

    def children(self) -> Iterator[tuple[str, gdb.Value]]:
        width = self.element.sizeof
        shown = gdb.lookup_type("unsigned char") if self.element.code == gdb.TYPE_CODE_STRUCT else self.element
        for index in range(UNSIZED if self.size is None else self.size // width):
            address = self.address + index * width
            if not self.is_set or not is_readable(address, width):
                return
            element = gdb.Value(address).cast(shown.pointer()).dereference()
            yield f"[{index}]", element + 0 if width == 1 else element

    def display_hint(self) -> str:
        return "array"


def describe_buffer(record: gdb.Value) -> str:
    return f"{STATES[int(record['state'])]}, {int(record['bytes'])} bytes at {int(record['address'])}"


class Queue:
    """A TQue or a TQueBind, with its buffers by address."""

    def __init__(self, value: gdb.Value) -> None:
        self.queued, self.buffers = int(value["queued_"]), []
        record = value["cursor_"]
        for _ in range(min(int(value["buffers_"]), 256)):
            self.buffers.append((int(record["address"]), describe_buffer(record)))
            record = record["sibling"]

    def to_string(self) -> str:
        listed = "; ".join(text for _, text in sorted(self.buffers))
        return f"a queue that holds {self.queued}: {listed}" if listed else "a queue with no buffers"


class Buffer:
    """A TBuf."""

    def __init__(self, value: gdb.Value) -> None:
        self.text = f"a buffer of {int(value['bytes_'])} bytes at {int(value['address_'])}"

    def to_string(self) -> str:
        return self.text


PRINTERS: dict[str, type[Tensor | Queue | Buffer]] = {
    "AscendC::GlobalTensor": Tensor,
    "AscendC::LocalTensor": Tensor,
    "AscendC::TQue": Queue,
    "AscendC::TQueBind": Queue,
    "AscendC::TBuf": Buffer,
}


def printer_for(value: gdb.Value) -> Tensor | Queue | Buffer | None:
    try:
        if value.type.code == gdb.TYPE_CODE_REF:
            value = value.referenced_value()
        printer = PRINTERS.get((value.type.strip_typedefs().tag or "").split("<")[0])
        return printer(value) if printer else None
    except (gdb.error, IndexError):
        # It is optimised out or not made yet, and gdb shows what there is of its members.
        return None


def select_users_frame(library: list[str]) -> None:
    """A finding or a watchpoint stops a block inside a call of the library, whose variables say little."""
    frame: gdb.Frame | None = gdb.newest_frame()
    while frame is not None:
        table = frame.find_sal().symtab
        if table is not None and not table.filename.startswith(tuple(library)):
            if frame != gdb.newest_frame():
                frame.select()
                gdb.execute("frame")
            return
        frame = frame.older()


def start() -> None:
    settings = json.loads(Path(__file__).with_name("settings.json").read_text(encoding="utf-8"))

    def quoted(path: str) -> str:
        return '"' + path.replace("\\", "\\\\").replace('"', '\\"') + '"'

    gdb.execute("set print thread-events off")
    gdb.execute(f"file {quoted(settings['executable'])}")
    for name, folder in settings["folders"].items():
        gdb.execute(f"set substitute-path {quoted(name)} {quoted(folder)}")
    gdb.execute("skip -rfunction ^(AscendC|aicsim)::", to_string=True)
    gdb.pretty_printers.append(printer_for)
    gdb.execute(f"target remote {settings['address']}")
    library = [next(iter(settings["folders"]))]
    gdb.events.stop.connect(lambda event: select_users_frame(library) if is_event(event) else None)


def is_event(stop: gdb.StopEvent) -> bool:
    points = stop.breakpoints if isinstance(stop, gdb.BreakpointEvent) else []
    return isinstance(stop, gdb.SignalEvent) or any(point.expression for point in points)


start()
