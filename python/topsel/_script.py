"""Records calls, and compiles them to a function with no loops: in a launch, Python's loops would
take as long as the calls in them."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any


class Variable(str):
    """Stands for a value that differs from run to run."""


class Script:
    """No argument becomes text: those that are not variables are kept as they are."""

    def __init__(self, parameter_count: int) -> None:
        self.parameters = [Variable(f"parameter{i}") for i in range(parameter_count)]
        self._constants: dict[str, Any] = {}
        self._lines: list[str] = []

    def call(self, function: Callable[..., Any], *arguments: Any) -> Variable:
        result = Variable(f"result{len(self._lines)}")
        listed = ", ".join(map(self._name, arguments))
        self._lines.append(f"{result} = {self._name(function)}({listed})")
        return result

    def item(self, sequence: Variable, index: int) -> Variable:
        return Variable(f"{sequence}[{index}]")

    def attribute(self, owner: Variable, name: str) -> Variable:
        return Variable(f"{owner}.{name}")

    def returning(self, results: Sequence[Variable]) -> Callable[..., list[Any]]:
        source = [
            f"def close_over({', '.join(self._constants)}):",
            f"    def script({', '.join(self.parameters)}):",
            *(f"        {line}" for line in self._lines),
            f"        return [{', '.join(results)}]",
            "    return script",
        ]
        script: Callable[..., list[Any]] = compiled("\n".join(source))(*self._constants.values())
        return script

    def _name(self, value: Any) -> str:
        if isinstance(value, Variable):
            return value
        name = f"constant{len(self._constants)}"
        self._constants[name] = value
        return name


@cache
def compiled(source: str) -> Any:
    """Plans that differ only in their sizes have one source."""
    names: dict[str, Any] = {}
    exec(compile(source, "<topsel script>", "exec"), names)
    return names["close_over"]
