"""Writes the C source of `ridgeid._native` from the headers, so that nothing is declared twice."""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import cffi
from pycparser import CParser, c_ast, c_generator

# cffi knows these headers' types, and could not parse the headers themselves.
STANDARD_HEADERS = ["assert", "limits", "stdalign", "stdbool", "stddef", "stdint", "string"]
STANDARD_TYPES = ["bool", "size_t", "ptrdiff_t", "intptr_t", "uintptr_t"] + [
    f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)
]
IGNORED_SYNTAX = ["__attribute__", "_Alignas", "alignas", "_Static_assert", "static_assert"]
INTEGER_MACRO = re.compile(r"^#define (RID_\w+) \(?-?(?:0x[\da-f]+|\d+)[ul]*\)?$", re.M | re.I)


class Declarations(c_generator.CGenerator):  # type: ignore[misc]
    """Prints C as cffi reads it. Values and layouts become `...`, which the compiler fills in."""

    def visit_FuncDef(self, node: Any) -> str:
        node.decl.storage, node.decl.funcspec = [], []
        return f"{self.visit(node.decl)};\n"

    def visit_Enum(self, node: Any) -> str:
        if node.values is None:
            return f"enum {node.name}"
        names = ", ".join(value.name for value in node.values.enumerators)
        return f"enum {node.name or ''} {{{names}, ...}}"


def leave_lengths_open(node: Any, in_parameters: bool = False) -> None:
    if isinstance(node, c_ast.ArrayDecl) and node.dim and not isinstance(node.dim, c_ast.Constant):
        node.dim = None if in_parameters else c_ast.ID("...")
    for child in node:
        leave_lengths_open(child, in_parameters or isinstance(node, c_ast.ParamList))


def preprocess(source: str, command: list[str]) -> str:
    with tempfile.TemporaryDirectory() as empty_headers:
        for name in STANDARD_HEADERS:
            Path(empty_headers, f"{name}.h").touch()
        ignored = [f"-D{name}(...)=" for name in IGNORED_SYNTAX]
        flags = ["-E", "-P", "-nostdinc", "-isystem", empty_headers, *ignored, "-"]
        return subprocess.check_output(command + flags, input=source, text=True)


def declarations(code: str) -> str:
    prelude = "".join(f"typedef int {name};" for name in STANDARD_TYPES)
    tree = CParser().parse(prelude + code)
    del tree.ext[: len(STANDARD_TYPES)]
    leave_lengths_open(tree)
    return str(Declarations().visit(tree))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("headers", nargs="*")
    parser.add_argument("--compiler", required=True)
    parser.add_argument("--includes", nargs="*", default=[])
    parser.add_argument("--definitions", nargs="*", default=[])
    arguments = parser.parse_args()

    source = "".join(f'#include "{header}"\n' for header in arguments.headers)
    command = [arguments.compiler]
    command += [f"-I{folder}" for folder in arguments.includes if folder]
    command += [f"-D{definition}" for definition in arguments.definitions if definition]
    depfile = ["-MMD", "-MF", str(arguments.output.with_suffix(".d")), "-MT", str(arguments.output)]

    ffi = cffi.FFI()
    ffi.cdef(declarations(preprocess(source, command + depfile)))
    for name in INTEGER_MACRO.findall(preprocess(source, [*command, "-dM"])):
        ffi.cdef(f"#define {name} ...")
    ffi.set_source("ridgeid._native", source, compiler_verbose=False)
    ffi.emit_c_code(str(arguments.output))
    arguments.output.touch()  # cffi leaves an unchanged file alone, but a layout may have changed


if __name__ == "__main__":
    main()
