"""Checks the two rules of ARCHITECTURE.md on imports.

A crate uses only the crates above it in that page's table, and no files of a crate import each other in a circle.
"""

import graphlib
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# The names from a crate's root down to a module or an item.
RustPath = tuple[str, ...]


def crates_out_of_order() -> Iterator[str]:
    listed = re.findall(r"^\| `(\w+)` \|", (ROOT / "ARCHITECTURE.md").read_text(), re.MULTILINE)
    for folder in sorted((ROOT / "crates").iterdir()):
        if folder.name not in listed:
            yield f"ARCHITECTURE.md does not list the crate {folder.name}"
            continue
        above = listed[: listed.index(folder.name)]
        for name in tomllib.loads((folder / "Cargo.toml").read_text())["dependencies"]:
            if name.startswith("pareido-") and name.removeprefix("pareido-") not in above:
                yield f"{folder.name} uses {name}, which is not above it in ARCHITECTURE.md"


def code_of(file: Path) -> str:
    """Without its comments, and without the tests at its end."""
    code = re.sub(r"//.*", "", file.read_text())
    return re.split(r"#\[cfg\(test\)\]\s*(?:pub\S* )?mod \w+ \{", code)[0]


def paths_in(code: str) -> Iterator[RustPath]:
    """Every path with `::` in it. The braces of `a::{b, c::d}` are multiplied out, from the innermost."""
    innermost = re.compile(r"((?:\w+::)+)\{([^{}]*)\}")
    while match := innermost.search(code):
        prefix, members = match.groups()
        spelt_out = ", ".join(prefix + member.strip() for member in members.split(",") if member.strip())
        code = code[: match.start()] + spelt_out + code[match.end() :]
    for path in re.findall(r"(?<![:\w])\w+(?:::\w+)+", code):
        yield tuple(path.split("::"))


class Crate:
    def __init__(self, source: Path) -> None:
        self.files: dict[RustPath, Path] = {}
        for file in source.rglob("*.rs"):
            parts = file.relative_to(source).with_suffix("").parts
            if "tests" not in parts:
                self.files[parts[:-1] if parts[-1] in ("mod", "lib", "main") else parts] = file

    def defining_module(self, module: RustPath, path: RustPath) -> RustPath | None:
        """The module that defines what `path` names inside `module`, or `None` if it is not in this crate."""
        if path[0] not in ("crate", "super", "self") and (*module, path[0]) not in self.files:
            return None
        for name in path:
            if name == "crate":
                module = ()
            elif name == "super":
                module = module[:-1]
            elif (*module, name) in self.files:
                module = (*module, name)
            elif name != "self":
                return self.origin_of(name, module)
        return None

    def origin_of(self, name: str, module: RustPath) -> RustPath | None:
        """Follows an item that `module` only imports to where it is defined."""
        for statement in re.findall(r"\buse [^;]*;", code_of(self.files[module])):
            for path in paths_in(statement):
                if path[-1] == name:
                    return self.defining_module(module, path)
        return module

    def imports_of(self, module: RustPath) -> set[RustPath]:
        # To pass an item on is not to use it.
        code = re.sub(r"\bpub\S* use [^;]*;", "", code_of(self.files[module]))
        found = (self.defining_module(module, path) for path in paths_in(code))
        return {other for other in found if other is not None and other != module}

    def circle(self) -> list[Path]:
        """The files of one circle, or none."""
        try:
            graphlib.TopologicalSorter({module: self.imports_of(module) for module in self.files}).prepare()
        except graphlib.CycleError as error:
            return [self.files[module] for module in error.args[1]]
        return []


def main() -> None:
    faults = list(crates_out_of_order())
    for source in sorted(ROOT.glob("crates/*/src")):
        if circle := Crate(source).circle():
            faults.append("a circle of imports: " + " <- ".join(str(file.relative_to(ROOT)) for file in circle))
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
