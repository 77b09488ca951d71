#!/usr/bin/env python3
"""Checks that no file of soa-core imports from a higher floor, and that no files import each other in a circle.

An import counts against the file that defines the name, through any re-exports. Tests may import anything.
"""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# From the lowest up, as in docs/architecture.md. Modules on one floor may use each other.
FLOORS = [
    "counting draft error lock mismatch panics per_type stack unroll visible",
    "scalar",
    "record",
    "layout",
    "table",
    "io arrow60",
    "kernel",
    "linalg",
    "foreign",
    "compiler",
    "plan",
    "backend",
    "device",
    "algorithms",
    "interop wgpu31",
    "stream",
    "workload",
    "raw",
    "lib private start",
]

Names = tuple[str, ...]

NOT_CODE = re.compile(r"""//[^\n]*|/\*.*?\*/|\br(#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""", re.DOTALL)
TEST_ITEM = re.compile(r"#\[(?:test|cfg\((?:all\()?test\b[^\]]*)\][^;{]*[;{]")
# A path from `$crate` is resolved where a macro is used, so it is no import here.
USE = re.compile(r"(\bpub(?:\([^)]*\))?\s+)?\buse\s(?!\$)([^;]*);")


def without_tests(code: str) -> str:
    while item := TEST_ITEM.search(code):
        end, depth = item.end(), int(item[0].endswith("{"))
        while depth:
            depth += {"{": 1, "}": -1}.get(code[end], 0)
            end += 1
        code = code[: item.start()] + code[end:]
    return code


def leaves(tree: str) -> Iterator[tuple[Names, str]]:
    """Each path in the tree of a `use`, with the name that it gets."""
    prefixes: list[Names] = [()]
    for path, end in re.findall(r"([^{},]*)([{},])", tree + ","):
        path, _, alias = path.partition(" as ")
        names = prefixes[-1] + tuple(name for name in re.findall(r"[\w*]+", path) if name != "self")
        if end == "{":
            prefixes.append(names)
        elif path.strip():
            yield names, alias.strip() or names[-1]
        if end == "}":
            prefixes.pop()


class Crate:
    def __init__(self, root: Path) -> None:
        self.code: dict[Names, str] = {}
        self.read((), root / "lib.rs")

    def read(self, module: Names, file: Path) -> None:
        self.code[module] = without_tests(NOT_CODE.sub("", file.read_text()))
        for child in re.findall(r"\bmod (\w+);", self.code[module]):
            name = child.lstrip("_")
            single = file.parent / f"{name}.rs"
            self.read((*module, name), single if single.exists() else file.parent / name / "mod.rs")

    def resolve(self, module: Names, path: Names) -> Names | None:
        """The module that defines `path` as `module` spells it, or None for another crate."""
        if path[0] not in ("crate", "super") and (*module, path[0]) not in self.code:
            return None
        for name in path:
            if name in ("crate", "super"):
                module = module[:-1] if name == "super" else ()
            elif (*module, name) in self.code:
                module = (*module, name)
            else:
                return self.definer(module, name)
        return module

    def definer(self, module: Names, name: str) -> Names | None:
        for _, tree in USE.findall(self.code[module]):
            for path, alias in leaves(tree):
                if alias == name != "*":
                    return self.resolve(module, path)
                source = self.resolve(module, path[:-1]) if alias == "*" != name else None
                if source and re.search(rf"\b(?:fn|struct|enum|trait|type|const) {name}\b", self.code[source]):
                    return source
        return module

    def imports(self, module: Names, with_exports: bool) -> set[Names]:
        code = self.code[module]
        uses = [tree for is_export, tree in USE.findall(code) if with_exports or not is_export]
        inline = re.findall(r"(?<![\w$])(?:crate|super)(?:::\w+)+", USE.sub("", code))
        found = (self.resolve(module, path) for tree in uses + inline for path, _ in leaves(tree))
        return {other for other in found if other is not None and other != module}


def spelled(module: Names) -> str:
    return "::".join(module) or "lib"


def faults(crate: Crate) -> Iterator[str]:
    floors = {name: height for height, names in enumerate(FLOORS) for name in names.split()}
    floor = {module: floors.get(spelled(module[:1])) for module in crate.code}
    for module, own in floor.items():
        if own is None:
            yield f"{spelled(module)} is on no floor: add it to .ci/floors.py and docs/architecture.md"
            continue
        for other in sorted(crate.imports(module, with_exports=True)):
            if (floor[other] or 0) > own:
                yield f"{spelled(module)} imports {spelled(other)}, from a higher floor"

    graph = {module: crate.imports(module, with_exports=False) for module in crate.code}
    while True:
        try:
            return TopologicalSorter({module: sorted(others) for module, others in graph.items()}).prepare()
        except CycleError as error:
            circle = error.args[1][::-1]
            yield "a circle of imports: " + " -> ".join(map(spelled, circle))
            graph[circle[0]].remove(circle[1])


if __name__ == "__main__":
    source = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent / "soa-core/src"
    sys.exit("\n".join(faults(Crate(source))) or None)
