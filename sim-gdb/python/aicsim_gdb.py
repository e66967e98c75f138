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
# By aicsim's names. gdb knows the narrow floats only if the kernel uses them.
TYPES = {"f16": "__fp16", "bf16": "__bf16", "f32": "float", "f64": "double", "bool": "bool"}
INTEGERS = {"8": "char", "16": "short", "32": "int", "64": "long"}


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

    def at(self, index: int) -> gdb.Value:
        shown = gdb.lookup_type("unsigned char") if self.element.code == gdb.TYPE_CODE_STRUCT else self.element
        return gdb.Value(self.address + index * shown.sizeof).cast(shown.pointer()).dereference()

    def children(self) -> Iterator[tuple[str, gdb.Value]]:
        width = self.element.sizeof
        for index in range(UNSIZED if self.size is None else self.size // width):
            if not self.is_set or not is_readable(self.address + index * width, width):
                return
            # Adding makes a number of what gdb would show as a character.
            yield f"[{index}]", self.at(index) + 0 if width == 1 else self.at(index)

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


class Element(gdb.Function):
    """$element(TENSOR, INDEX) is that element, to print or to watch."""

    def invoke(self, *arguments: gdb.Value) -> gdb.Value:
        tensor = printer_for(arguments[0]) if len(arguments) == 2 else None
        if not isinstance(tensor, Tensor) or not tensor.is_set:
            raise gdb.GdbError("$element takes a tensor that has a buffer and is not optimised out, and an index")
        return tensor.at(int(arguments[1]))


def name_buffer(name: str, element: str, address: int) -> None:
    """Makes $NAME a pointer to the first element of an argument's buffer."""
    integer = ("unsigned " if element.startswith("u") else "signed ") + INTEGERS.get(element[1:], "char")
    try:
        pointee = gdb.lookup_type(TYPES[element]) if element in TYPES else gdb.parse_and_eval(f"({integer})0").type
    except gdb.error:
        pointee = gdb.lookup_type("unsigned short")
    gdb.set_convenience_variable(name, gdb.Value(address).cast(pointee.pointer()))


def select_users_frame(stop: gdb.StopEvent, library: str) -> None:
    """A finding or a watchpoint stops a block inside a call of the library, whose variables say little."""
    points = stop.breakpoints if isinstance(stop, gdb.BreakpointEvent) else []
    if not isinstance(stop, gdb.SignalEvent) and not any(point.expression for point in points):
        return
    frame: gdb.Frame | None = gdb.newest_frame()
    while frame is not None:
        table = frame.find_sal().symtab
        if table is not None and not table.filename.startswith(library):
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
    for name, folder in settings["library"], settings["working"]:
        gdb.execute(f"set substitute-path {quoted(name)} {quoted(folder)}")
    gdb.execute("skip -rfunction ^(AscendC|aicsim)::", to_string=True)
    gdb.pretty_printers.append(printer_for)
    Element("element")
    gdb.execute(f"target remote {settings['address']}")
    for name, element, address in settings["buffers"]:
        name_buffer(name, element, address)
    gdb.events.stop.connect(lambda stop: select_users_frame(stop, settings["library"][0]))


start()
