"""Writes the C file that embeds one kernel file: its OpenCL source, fatbins and records."""

import argparse
import re
from pathlib import Path

INCLUDE = re.compile(r'^#include "(.+)"$', re.MULTILINE)


def inline_includes(path: Path, folders: list[Path], seen: list[Path]) -> str:
    """The file's text, with each header in place of its first #include."""
    if path in seen:
        return ""
    seen.append(path)

    def header(match: re.Match[str]) -> str:
        found = next(folder / match[1] for folder in folders if (folder / match[1]).exists())
        return inline_includes(found, folders, seen)

    return INCLUDE.sub(header, path.read_text(encoding="utf-8"))


def c_array(name: str, data: bytes) -> str:
    """A string literal, which compiles far faster than a list of numbers."""
    lines = ("".join(f"\\{byte:o}" for byte in data[i : i + 64]) for i in range(0, len(data), 64))
    body = "\n".join(f'"{line}"' for line in lines)
    return f"static _Alignas(16) const char {name}[] =\n{body};"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("source", "output", "depfile"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--include", type=Path, nargs="+", required=True)
    parser.add_argument("--kernels", nargs="+", required=True)
    parser.add_argument(
        "--variant", action="append", required=True, help="words:items:bits:options"
    )
    parser.add_argument("--fatbins", type=Path, nargs="*", help="of the first variants, in order")
    args = parser.parse_args()

    seen: list[Path] = []
    parts = [
        '#include "kernels.h"',
        '#pragma GCC diagnostic ignored "-Woverlength-strings"',
        c_array("source", inline_includes(args.source, args.include, seen).encode()),
        *(c_array(f"fatbin{i}", path.read_bytes()) for i, path in enumerate(args.fatbins)),
        "static const topsel_program programs[] = {",
    ]
    capabilities = 0
    for i, variant in enumerate(args.variant):
        words, items, bits, options = variant.split(":")
        capabilities |= int(bits)
        fatbin = f"fatbin{i}" if i < len(args.fatbins) else "NULL"
        fields = f'"{args.source.name}", {words}, {items}, {bits}, source, "{options}", {fatbin}'
        parts.append(f"{{{fields}}},")
    parts.append("};")
    parts += [
        f'const topsel_kernel topsel_kernel_{name} = {{"topsel_{name}", programs, '
        f"{len(args.variant)}, {capabilities}}};"
        for name in args.kernels
    ]
    args.output.write_text("\n".join(parts) + "\n", encoding="utf-8")
    needs = " ".join(str(path).replace(" ", "\\ ") for path in seen)
    args.depfile.write_text(f"{args.output}: {needs}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
