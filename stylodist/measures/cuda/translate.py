"""From a measure's plain Python functions to CUDA C++.

Each becomes a template over its number type, `real`. Literals are cast to it, since a bare 0.0
would bring double precision into a single-precision kernel.
"""

import ast
import inspect
import math
from typing import Any

import numpy as np

from stylodist.errors import StylodistError
from stylodist.measures.declaration import Measure
from stylodist.measures.functions import references
from stylodist.measures.logarithm import log
from stylodist.measures.sums import with_all_arguments

_OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.And: "&&",
    ast.Or: "||",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.USub: "-",
    ast.UAdd: "+",
    ast.Not: "!",
}
_NAMES = ("sqrt", "exp", "expm1", "log", "log1p", "log2", "log10", "tanh", "floor", "ceil", "fabs")
_CALLS: dict[Any, str] = {
    **{getattr(module, name): name for module in (math, np) for name in _NAMES},
    min: "least",
    max: "most",
    np.minimum: "least",
    np.maximum: "most",
    log: "finite_log",
    abs: "fabs",
    np.abs: "fabs",
    pow: "pow",
    math.pow: "pow",
    math.hypot: "hypot",
    float: "real",
}


def translate(measure: Measure) -> str:
    """Device functions term0, term1, finish and interval, with what they call."""
    writer = _Writer(measure.name)
    entries = {
        "term0": with_all_arguments(measure.terms[0]),
        "term1": with_all_arguments(measure.terms[-1]),
        "finish": measure.finish,
        "interval": measure.interval,
    }
    aliases = [f"#define {name.upper()} {writer.define(f)}" for name, f in entries.items() if f]
    return "\n".join([*writer.definitions, *aliases, f"#define TERMS {len(measure.terms)}"])


def _is_test(node: ast.expr) -> bool:
    """Only between tests do Python's `and` and `or` mean what C's do."""
    negation = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
    return negation or isinstance(node, ast.Compare | ast.BoolOp)


class _Writer:
    def __init__(self, measure: str) -> None:
        self.measure = measure
        self.names: dict[Any, str] = {}
        self.definitions: list[str] = []

    def define(self, function: Any) -> str:
        if function not in self.names:
            self.names[function] = name = f"f{len(self.names)}"
            self.definitions.append(_Function(self, function).source(name))
        return self.names[function]


class _Function:
    def __init__(self, writer: _Writer, function: Any) -> None:
        self.writer = writer
        self.function = function
        self.outside = references(function)

    def source(self, name: str) -> str:
        node = self._node()
        code = self.function.__code__
        body = [ast.Return(node.body)] if isinstance(node, ast.Lambda) else node.body
        arguments = code.co_varnames[: code.co_argcount]
        local = code.co_varnames[code.co_argcount :]
        types = "".join(f", class T{n}" for n in range(len(arguments)))
        head = ", ".join(f"T{n} _{argument}" for n, argument in enumerate(arguments))
        returns = [n.value for n in ast.walk(node) if isinstance(n, ast.Return)]
        kind = "Pair<real>" if any(isinstance(value, ast.Tuple) for value in returns) else "real"
        declared = "".join(f"real _{variable}; " for variable in local)
        return (
            f"template <class real{types}> __device__ __forceinline__ {kind} {name}({head})"
            f" {{ {declared}{self._block(body)} }}"
        )

    def _node(self) -> Any:
        code = self.function.__code__
        try:
            tree = ast.parse("".join(inspect.findsource(code)[0]))
        except (OSError, SyntaxError):
            raise self._refuse("a function whose source cannot be read") from None
        spots = [(line, column) for line, _, column, end in code.co_positions() if line and end]

        def holds(node: Any) -> bool:
            start = (node.lineno, node.col_offset)
            end = (node.end_lineno, node.end_col_offset)
            return bool(start <= spots[-1] < end)

        nodes = [
            n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef | ast.Lambda) and holds(n)
        ]
        if not nodes:
            raise self._refuse("a function whose file has changed")
        return nodes[-1]  # The innermost.

    def _block(self, statements: list[Any]) -> str:
        return " ".join(filter(None, map(self._statement, statements)))

    def _statement(self, node: ast.stmt) -> str:
        match node:
            case ast.Expr(ast.Constant()) | ast.Pass():
                return ""
            case ast.Return(value) if value:
                return f"return {self._value(value)};"
            case ast.If(test, body, otherwise):
                yes = self._block(body)
                no = self._block(otherwise)
                return f"if ({self._value(test)}) {{ {yes} }} else {{ {no} }}"
            case ast.Assign([ast.Name(name)], value):
                return f"_{name} = {self._value(value)};"
            case ast.AugAssign(ast.Name(name) as target, operator, value):
                return f"_{name} = {self._value(ast.BinOp(target, operator, value))};"
            case ast.Assign([ast.Tuple(targets)], value):
                if isinstance(value, ast.Tuple):
                    listed = ", ".join(f"real({self._value(each)})" for each in value.elts)
                    made = f"real all[] = {{{listed}}};"
                else:
                    made = f"auto all = {self._value(value)};"
                parts = (f"{self._value(target)} = all[{n}];" for n, target in enumerate(targets))
                return f"{{ {made} {' '.join(parts)} }}"
        raise self._refuse(f"`{ast.unparse(node)}`")

    def _value(self, node: ast.expr) -> str:
        value = self._value
        match node:
            case ast.Name(name) if name in self.function.__code__.co_varnames:
                return f"_{name}"
            case ast.Constant() | ast.Name() | ast.Attribute():
                if isinstance(number := self._outside(node), int | float) and math.isfinite(number):
                    return f"real({float(number)!r})"
            case ast.Subscript(array, ast.Constant(int(index))):
                return f"{value(array)}[{index}]"
            case ast.Tuple([first, second]):
                return f"Pair<real>{{real({value(first)}), real({value(second)})}}"
            case ast.BinOp(left, ast.Pow(), ast.Constant(2)):
                return f"({value(left)} * {value(left)})"
            case ast.BinOp(left, ast.Pow(), right):
                return f"pow({value(left)}, {value(right)})"
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return f"({value(left)} {_OPERATORS[type(operator)]} {value(right)})"
            case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
                return f"({_OPERATORS[type(sign)]}{value(operand)})"
            case ast.BoolOp(logic, values) if all(map(_is_test, values)):
                return "(" + f" {_OPERATORS[type(logic)]} ".join(map(value, values)) + ")"
            case ast.Compare(left, signs, rights) if all(type(s) in _OPERATORS for s in signs):
                links = zip([left, *rights], signs, rights, strict=False)
                tests = (f"{value(a)} {_OPERATORS[type(s)]} {value(b)}" for a, s, b in links)
                return f"({' && '.join(tests)})"
            case ast.IfExp(test, body, otherwise):
                return f"({value(test)} ? {value(body)} : {value(otherwise)})"
            case ast.Call(callee, arguments, []):
                target = self._outside(callee)
                given = ", ".join(map(value, arguments))
                if callable(target) and target in _CALLS:
                    return f"{_CALLS[target]}({given})"
                if inspect.isfunction(target):
                    return f"{self.writer.define(target)}<real>({given})"
        raise self._refuse(f"`{ast.unparse(node)}`")

    def _outside(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name(name):
                return self.outside.get(name)
            case ast.Attribute(owner, name):
                return getattr(self._outside(owner), name, None)
        return None

    def _refuse(self, what: str) -> StylodistError:
        return StylodistError(
            f"{self.writer.measure}: {what} cannot be compiled for the GPU. Write it with"
            " arithmetic, if, min, max, abs and math's functions, in a file, or use --device cpu."
        )
