"""Write schemas.tsv: the type signature, input and output names and attribute defaults of each version of each ONNX op.

usage: python make_schemas.py > schemas.tsv

Needs onnx, and onnxruntime for the ops of its own domains.
"""

import re
from typing import Any

import onnx
import onnxruntime
from onnxruntime.capi._pybind_state import get_all_operator_schema

RENAMED = {"float": "float32", "double": "float64"}
KINDS = {
    onnx.AttributeProto.INT: "i",
    onnx.AttributeProto.FLOAT: "f",
    onnx.AttributeProto.STRING: "s",
    onnx.AttributeProto.INTS: "I",
    onnx.AttributeProto.FLOATS: "F",
    onnx.AttributeProto.STRINGS: "S",
}


def element_types(allowed: list[str]) -> str:
    """The element types among "tensor(float)", "seq(tensor(int64))" and the like; * where there is a map."""
    if any("map(" in text for text in allowed):
        return "*"
    names = {re.sub(r".*\(|\)", "", text) for text in allowed}
    return ",".join(sorted(RENAMED.get(name, name) for name in names))


def parameter(formal: Any) -> str:
    """A type variable, then ? if it is optional, + if it repeats, and ~ if it repeats with mixed types."""
    text = formal.type_str if hasattr(formal, "type_str") else formal.typeStr
    homogeneous = formal.is_homogeneous if hasattr(formal, "is_homogeneous") else formal.isHomogeneous
    mark = {"Single": "", "Optional": "?", "Variadic": "+" if homogeneous else "~"}[formal.option.name]
    return (element_types([text]) if "(" in text else text) + mark


def default_text(attribute: Any) -> str | None:
    """A letter for the kind (i, f or s, in capitals for a list), a colon, and the values with commas between."""
    if hasattr(attribute, "default_value"):
        stored = attribute.default_value
    else:
        stored = onnx.AttributeProto.FromString(attribute._default_value)
    if stored.type not in KINDS:
        return None
    value = onnx.helper.get_attribute_value(stored)
    values = value if isinstance(value, list) else [value]
    text = ",".join(each.decode() if isinstance(each, bytes) else repr(each) for each in values)
    return None if " " in text else f"{KINDS[stored.type]}:{text}"


def defaults(schema: Any) -> str:
    texts = {name: default_text(attribute) for name, attribute in sorted(schema.attributes.items())}
    return " ".join(f"{name}={text}" for name, text in texts.items() if text is not None)


def row(schema: Any, origin: str) -> tuple[str, str, int, str]:
    constraints = " ".join(f"{c.type_param_str}={element_types(c.allowed_type_strs)}" for c in schema.type_constraints)
    signature = [" ".join(map(parameter, formals)) for formals in (schema.inputs, schema.outputs)]
    names = [" ".join(each.name.replace(" ", "_") for each in formals) for formals in (schema.inputs, schema.outputs)]
    columns = [origin, *signature, constraints, *names, defaults(schema)]
    return schema.domain, schema.name, schema.since_version, "\t".join(columns)


def standard_origin(schema: Any) -> str:
    return "function" if schema.has_function or schema.has_context_dependent_function else "primitive"


def main() -> None:
    rows = [row(schema, standard_origin(schema)) for schema in onnx.defs.get_all_schemas_with_history()]
    first_standard: dict[tuple[str, str], int] = {}
    for domain, name, since, _ in rows:
        first_standard[domain, name] = min(since, first_standard.get((domain, name), since))
    rows += [
        row(schema, "runtime")
        for schema in get_all_operator_schema()
        if schema.since_version < first_standard.get((schema.domain, schema.name), 10**6)
        and schema.domain in ("", "com.microsoft")
    ]
    print(f"# Made by make_schemas.py from onnx {onnx.__version__} and onnxruntime {onnxruntime.__version__}.")
    print("# domain, op, since version, origin, inputs, outputs, type variables, input names, output names, defaults")
    for fields in sorted(set(rows)):
        print(*fields, sep="\t")


if __name__ == "__main__":
    main()
