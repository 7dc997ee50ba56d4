"""Write functions.tsv: the ops, with their element types, that the body of each standard function holds.

usage: python make_functions.py > functions.tsv

Needs onnx. A body may depend on the node's attributes and on its number of inputs, so an op may have several rows.
"""

import itertools
import sys
from collections.abc import Iterator
from typing import Any

import onnx
from onnx import TensorProto, helper

RENAMED = {"float": "float32", "double": "float64"}
# Each type variable gets a type of its own, and one that bodies do not use by themselves, so that it can be followed.
PROBES = ["double", "float16", "int32", "bfloat16", "uint16", "int8", "float", "int64", "uint8", "bool"]
REDUCTIONS: dict[str, list[Any]] = {"reduction": ["mean", "sum", "none"], "ignore_index": [None, 1]}
# The values of attributes, or the types, that choose between bodies. None stands for the usual case.
CHOICES: dict[str, dict[str, list[Any]]] = {
    "Attention": {"is_causal": [0, 1]},
    "Gelu": {"approximate": ["none", "tanh"]},
    "GeGLU": {"approximate": ["none", "tanh"]},
    "NegativeLogLikelihoodLoss": REDUCTIONS,
    "Range": {"T": [None, "float16", "bfloat16"]},
    "SoftmaxCrossEntropyLoss": REDUCTIONS,
}
USES_FLOAT64 = ("ReduceLogSumExp",)
# The attributes that name the type of a result.
RESULT_TYPES = ("dtype", "output_datatype")


def probe_types(schema: Any, choice: dict[str, Any]) -> dict[str, str]:
    chosen: dict[str, str] = {}
    probes = PROBES[1:] if schema.name in USES_FLOAT64 else PROBES
    for constraint in schema.type_constraints:
        allowed = [
            name
            for name in [choice.get(constraint.type_param_str), *probes]
            if name and f"tensor({name})" in constraint.allowed_type_strs
        ]
        unused = [name for name in allowed if name not in chosen.values()]
        if allowed:
            chosen[constraint.type_param_str] = (unused or allowed)[0]
    return chosen


def type_code(formal: Any, probes: dict[str, str]) -> int:
    name = probes.get(formal.type_str) or formal.type_str.removeprefix("tensor(").removesuffix(")")
    return int(TensorProto.DataType.Value(name.upper()))


def probe_node(schema: Any, probes: dict[str, str], choice: dict[str, Any], input_count: int) -> onnx.NodeProto:
    attributes = {name: 2 for name, attribute in schema.attributes.items() if attribute.required}
    attributes |= {name: type_code(schema.outputs[0], probes) for name in RESULT_TYPES if name in schema.attributes}
    attributes |= {name: value for name, value in choice.items() if value is not None and name not in probes}
    inputs = [formal.name for formal in schema.inputs[:input_count]]
    outputs = [formal.name for formal in schema.outputs[: max(schema.min_output, 1)]]
    node = helper.make_node(schema.name, inputs, outputs, None, None, schema.domain, None, **attributes)
    for name, attribute in schema.attributes.items():
        if name not in attributes and attribute.default_value.type:
            node.attribute.append(attribute.default_value)
    return node


def typed_body(schema: Any, node: onnx.NodeProto, probes: dict[str, str]) -> onnx.GraphProto:
    formals = schema.inputs[: len(node.input)]
    inputs = [helper.make_tensor_value_info(formal.name, type_code(formal, probes), None) for formal in formals]
    if schema.has_context_dependent_function:
        types = [helper.make_tensor_type_proto(type_code(formal, probes), [4] * 4) for formal in formals]
        opset = min(schema.context_dependent_function_opset_versions)
        stored = schema.get_context_dependent_function_with_opset_version(
            opset, node.SerializeToString(), [each.SerializeToString() for each in types]
        )
    else:
        opset = min(schema.function_opset_versions)
        stored = schema.get_function_with_opset_version(opset)
    body = onnx.FunctionProto.FromString(stored)
    given = {attribute.name: attribute for attribute in node.attribute}
    for step in body.node:
        for attribute in [each for each in step.attribute if each.ref_attr_name]:
            step.attribute.remove(attribute)
            if attribute.ref_attr_name in given:
                step.attribute.append(given[attribute.ref_attr_name])
                step.attribute[-1].name = attribute.name
    graph = helper.make_graph(body.node, "body", inputs, [])
    opsets = list(body.opset_import) or [helper.make_opsetid("", opset)]
    return onnx.shape_inference.infer_shapes(helper.make_model(graph, opset_imports=opsets)).graph


def steps(schema: Any, graph: onnx.GraphProto, probes: dict[str, str]) -> Iterator[str]:
    """Each is "Op:inputs:outputs". It starts with ~ if it works only on constants and sizes, and ? is no type."""
    variables = {
        probes[constraint.type_param_str]: constraint.type_param_str
        for constraint in reversed(schema.type_constraints)
        if len(constraint.allowed_type_strs) > 1 and constraint.type_param_str in probes
    }
    types = {}
    for value in [*graph.input, *graph.value_info]:
        name = TensorProto.DataType.Name(value.type.tensor_type.elem_type).lower().replace("undefined", "?")
        types[value.name] = variables.get(name) or RENAMED.get(name, name)
    data = {value.name for value in graph.input}
    for node in graph.node:
        read = node.input[:1] if node.op_type == "CastLike" else node.input
        is_on_data = node.op_type not in ("Shape", "Size") and not data.isdisjoint(read)
        data.update(node.output if is_on_data else [])
        lists = [",".join(types.get(name, "?") for name in names) for names in (node.input, node.output)]
        if node.op_type != "Constant":
            yield ("" if is_on_data else "~") + ":".join([node.op_type, *lists])


def opsets_with_body(schema: Any, graph: onnx.GraphProto) -> str:
    """The first and the last. A fixed body is only valid while none of the ops in it has changed."""
    newest = onnx.defs.onnx_opset_version()
    if schema.has_context_dependent_function:
        return f"{min(schema.context_dependent_function_opset_versions)}\t{newest}"

    def versions_at(opset: int) -> list[int]:
        return [onnx.defs.get_schema(node.op_type, opset).since_version for node in graph.node]

    first = last = min(schema.function_opset_versions)
    while last < newest and versions_at(last + 1) == versions_at(first):
        last += 1
    return f"{first}\t{last}"


def rows(schema: Any) -> Iterator[str]:
    choices = CHOICES.get(schema.name, {})
    known = set()
    counts = range(schema.min_input, len(schema.inputs) + 1)
    for input_count, *values in itertools.product(counts, *choices.values()):
        choice = dict(zip(choices, values, strict=True))
        probes = probe_types(schema, choice)
        shown = {name: "*" if name == "ignore_index" else value for name, value in choice.items() if value is not None}
        conditions = " ".join(f"{name}={value}" for name, value in shown.items())
        try:
            graph = typed_body(schema, probe_node(schema, probes, choice, input_count), probes)
        except (ValueError, RuntimeError, onnx.shape_inference.InferenceError) as error:
            print(f"{schema.name}-{schema.since_version} with {input_count} inputs: {error}", file=sys.stderr)
            continue
        body = " ".join(dict.fromkeys(steps(schema, graph, probes)))
        if body and (conditions, body) not in known:
            known.add((conditions, body))
            opsets = opsets_with_body(schema, graph)
            yield "\t".join([schema.name, str(schema.since_version), opsets, str(input_count), conditions, body])


def main() -> None:
    print(f"# Made by make_functions.py from onnx {onnx.__version__}.")
    print("# op, since version, first and last opset, least number of inputs, what chooses this body, its steps")
    schemas: list[Any] = list(onnx.defs.get_all_schemas_with_history())
    for schema in sorted(schemas, key=lambda each: (each.name, each.since_version)):
        if not schema.domain and (schema.has_function or schema.has_context_dependent_function):
            for row in rows(schema):
                print(row)


if __name__ == "__main__":
    main()
