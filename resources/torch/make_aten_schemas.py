"""Write schemas.tsv: the arguments, defaults and aliases of each ATen op, and of the arithmetic on symbolic sizes.

usage: python make_aten_schemas.py > schemas.tsv

Needs torch, and transformers for the op of its mixtures of experts.
"""

import inspect
import re
from collections.abc import Iterator
from typing import Any

import torch
import transformers.integrations.moe  # noqa: F401
from torch._export.serde.serialize import _SYM_OPS

TAGS = ("pointwise", "reduction", "nondeterministic_seeded", "inplace_view")
# Ops of training, of other layouts and of single back ends, which an exported program does not hold.
LEFT_OUT = re.compile(
    "backward|sparse|nested|jagged|mkldnn|miopen|_mps|^_test|^_foreach|^_fused_(ada|sgd)|^_amp|^_cast"
)
TENSORS = ("Tensor", "Optional[Tensor]")
TENSOR_LISTS = ("List[Tensor]", "List[Optional[Tensor]]")
# The numbers of c10, in which the schemas give their defaults.
ENUMS = {
    "ScalarType": {4: "int64", 6: "float32"},
    "MemoryFormat": {0: "contiguous_format"},
    "Layout": {0: "strided"},
}


def overloads() -> Iterator[Any]:
    for name in sorted(torch._C._dispatch_get_all_op_names()):
        namespace, _, rest = name.partition("::")
        packet, _, overload = rest.partition(".")
        is_private_out_form = packet.startswith("_") and "out" in overload
        is_wanted = namespace in ("aten", "prims") or name == "transformers::grouped_mm_fallback"
        if is_wanted and not LEFT_OUT.search(packet) and not is_private_out_form:
            yield getattr(getattr(getattr(torch.ops, namespace), packet), overload or "default")


def literal(value: Any) -> str:
    if isinstance(value, list):
        return "[" + ",".join(map(literal, value)) + "]"
    if isinstance(value, str):
        return "'" + value.replace(" ", "")
    return repr(value)


def default(argument: Any) -> str:
    value = argument.default_value
    if value is None:
        return ""
    for enum, names in ENUMS.items():
        if enum in str(argument.real_type):
            value = names[value]
    return "=" + literal(value)


def is_written(argument: Any) -> bool:
    return argument.alias_info is not None and bool(argument.alias_info.is_write)


def argument_text(argument: Any) -> str:
    kind = str(argument.type)
    mark = "T" if kind in TENSORS else "L" if kind in TENSOR_LISTS else "-"
    return f"{mark}{'!' if is_written(argument) else ''}{argument.name}{default(argument)}"


def result_text(schema: Any, result: Any) -> str:
    if result.alias_info is None:
        return "new"
    if not result.alias_info.is_write:
        return "view"
    same = (a for a in schema.arguments if is_written(a) and a.alias_info.before_set == result.alias_info.before_set)
    return "=" + str(next(same).name)


def main() -> None:
    print(f"# Made by make_aten_schemas.py from torch {torch.__version__}. The columns:")
    print("# op; tags; arguments; results.")
    print("# An argument begins with T for a tensor, L for a list of them, or -, and then ! if the op writes to it.")
    print("# A result is new, a view of the first argument, or =NAME for an argument that was written.")
    for op in overloads():
        schema = op._schema
        tags = " ".join(tag for tag in TAGS if getattr(torch.Tag, tag) in op.tags)
        arguments = " ".join(map(argument_text, schema.arguments))
        results = " ".join(result_text(schema, result) for result in schema.returns)
        print(op, tags, arguments, results, sep="\t")
    for name, function in sorted((f"{function.__module__}.{function.__name__}", function) for function in _SYM_OPS):
        arguments = " ".join("T" + parameter for parameter in inspect.signature(function).parameters)
        print(name, "symbolic", arguments, "new", sep="\t")


if __name__ == "__main__":
    main()
