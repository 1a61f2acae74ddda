"""Writes the Python package's cffi module from the public headers, so no struct is copied."""

import re
import sys
from pathlib import Path

import cffi

# What the package reads of a DLPack tensor. The versioned capsule is for DLPack 1.0 and later.
DLPACK = """
typedef struct {
    uintptr_t data;
    int32_t device_type, device_id, ndim;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} DLTensor;
typedef struct {
    uint32_t major, minor;
    void *manager, *deleter;
    uint64_t flags;
    DLTensor tensor;
} DLManagedTensorVersioned;
"""


def declarations(header: str, inits: str) -> str:
    """The headers as cffi reads them: no comments, no C++, and only the macros that are numbers."""
    header = re.sub(r"/\*.*?\*/|#ifdef __cplusplus.*?#endif", "", header, flags=re.DOTALL)
    header = header.replace("INT64_MAX", str(2**63 - 1))
    header = re.sub(r"^#(?!define \w+ \d+$).*$|TOPSEL_API", "", header, flags=re.MULTILINE)
    calls = re.findall(r"^TOPSEL_INIT_API (.*?) \{", inits, flags=re.MULTILINE)
    return header + "".join(f"{call};\n" for call in calls)


def main() -> None:
    *headers, inits, output = (Path(name) for name in sys.argv[1:])
    header = "".join(path.read_text() for path in headers)
    builder = cffi.FFI()
    builder.cdef(declarations(header, inits.read_text()) + DLPACK)
    builder.set_source("_abi", None)
    builder.emit_python_code(str(output))


if __name__ == "__main__":
    main()
