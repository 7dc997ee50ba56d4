"""Writing a graph in opscope's YAML format."""

from __future__ import annotations

import contextlib
import importlib
import io
import os
import re
import sys
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from opscope import _ops
from opscope._graphs import Graph, framework_of, top_level, walk
from opscope._held import HeldGraph, graph_field, held_graphs, is_blockwise
from opscope._origin import Origin, line_of_leak, origin_of
from opscope._process import call
from opscope._traces import Traces, from_users_line, project_root, recorded_traces
from opscope._yaml import Ids, Writer

PLAIN_VERSION = 1
VERSION_WITH_MODEL = 2
"""A file has the lowest version that holds it, so that earlier releases read what they can."""


def _one_or_list(items: list[Any]) -> Any:
    return items[0] if len(items) == 1 else items


def _stored_value(variable: Any) -> Any:
    if hasattr(variable, "container"):
        return variable.container.storage[0]
    return variable.data if hasattr(variable, "data") else getattr(getattr(variable, "tag", None), "test_value", None)


class _Document:
    def __init__(self, graph: Graph, root: Path, data: bool = False) -> None:
        self._data = data
        self._model = graph.model
        self._point = graph.point
        self.values = Writer()
        self.inputs: list[Any] = []
        self._traces = Traces(root)
        self._graph_names = Ids()
        self._graphs: dict[str, dict[str, Any]] = {}
        self._held: dict[int, list[HeldGraph]] = {}
        self._bodies: dict[tuple[int, tuple[Origin, ...]], str | None] = {}
        self._producer = framework_of(graph.results()[0])
        self._top = self._describe(graph, is_top=True)

    def text(self, arrays_file: str | None = None) -> str:
        flow = self.values.flow
        lines = self._model_lines() + self._block(self._top, "")
        if self._graphs:
            lines.append("graphs:")
        for name, parts in self._graphs.items():
            if name.startswith(("$scalar", "$core")) and len(parts["nodes"]) <= 4:
                lines.append(f"  {flow(name)}: {flow({key: part for key, part in parts.items() if part})}")
            else:
                lines += [f"  {flow(name)}:", *self._block(parts, "    ")]
        if self._traces.ids:
            lines.append("traces:")
        lines += (f"  {flow(key)}: {flow(list(map(list, trace)))}" for trace, key in self._traces.ids.items())
        version = VERSION_WITH_MODEL if self._model else PLAIN_VERSION
        header = {"opscope": version, "family": "theano", "producer": self._producer}
        header["arrays"] = arrays_file if self.values.arrays else None
        return "\n".join([f"{key}: {flow(value)}" for key, value in header.items() if value] + lines) + "\n"

    def add_recordings(self, recordings: Mapping[int, Any]) -> None:
        """A time differs from one dump to the next, so it goes to the file of arrays, and the text stays the same."""
        for position, recording in recordings.items():
            time_key = f"seconds{position}"
            self.values.arrays[time_key] = np.asarray(recording.seconds)
            keys = {"in": recording.inputs, "out": recording.outputs, "seconds": time_key}
            self._top["nodes"][position]["recorded"] = keys

    def _model_lines(self) -> list[str]:
        if not self._model:
            return []
        flow = self.values.flow
        lines = ["model:", *(f"  {key}: {flow(self._model[key])}" for key in ("float", "notes") if self._model[key])]
        lines.append("  variables:")
        for name, keys in self._model["variables"].items():
            keys = {**keys, "at": self._traces.key([keys["at"] or ()])}
            told = {key: item for key, item in keys.items() if isinstance(item, np.ndarray) or item}
            lines.append(f"    {flow(name)}: {flow(told)}")
        return lines

    def _block(self, parts: dict[str, Any], indent: str) -> list[str]:
        flow, lines = self.values.flow, []
        for key, part in parts.items():
            if key == "outputs":
                lines.append(f"outputs: {flow(part)}")
            elif part and key == "nodes":
                lines += ["nodes:", *(f"  - {flow(node)}" for node in part)]
            elif part:
                lines += [f"{key}:", *(f"  {flow(name)}: {flow(value)}" for name, value in part.items())]
        return [indent + line for line in lines]

    def _leaf(self, variable: Any, is_shared: bool, with_value: bool) -> Any:
        shown = _ops.type_text(variable.type)
        keys: dict[str, Any] = {"type": shown, "shared": is_shared or None}
        value = _stored_value(variable) if with_value else None
        if id(variable) in self._point:
            keys.update(self._point_keys(self._point[id(variable)], shown))
        elif shown.startswith("sparse") and with_value:
            keys["value"] = _ops.sparse_parts(variable.type, value)
        elif value is not None and shown.startswith(("slice", "opaque")):
            with contextlib.suppress(_ops.NotPlainError):
                keys["value"] = _ops.plain(value)
        elif value is not None and not shown.startswith(("rng", "none")):
            keys.update(self.values.array_keys(np.asarray(value, dtype=variable.type.dtype), shown))
        keys["at"] = self._leaf_trace(variable)
        keys = {key: item for key, item in keys.items() if item is not None}
        return keys if len(keys) > 1 else shown

    def _point_keys(self, value: Any, shown: str) -> dict[str, Any]:
        if self._data:
            return self.values.array_keys(value, shown)
        return {"shape": list(value.shape)} if "?" in shown else {}

    def _leaf_trace(self, variable: Any) -> str | None:
        if not self._model:
            return self._traces.key(recorded_traces(variable))
        variables = self._model["variables"].items()
        lines = (keys["at"] for name, keys in variables if variable.name and variable.name in (name, keys.get("input")))
        return self._traces.key([next(lines, None) or line_of_leak(variable) or ()])

    def _add_graph(self, name: str, kind: str, parts: dict[str, Any]) -> str:
        graph_id = self._graph_names.make(name, kind)
        self._graphs[graph_id] = parts
        return graph_id

    def _held_graph(self, held: HeldGraph, origins: tuple[Origin, ...]) -> str | None:
        """None for a graph that is still being written, since an op may remember one that it is part of."""
        key = (id(held.holder), origins)
        if key not in self._bodies:
            self._bodies[key] = None
            name = _ops.name_of(held.holder) if graph_field(held.holder) else ""
            parts = self._describe(held.graph(), is_top=False, origins=origins)
            self._bodies[key] = self._add_graph(name, held.kind, parts)
        return self._bodies[key]

    def _body_keys(self, op: Any, core: str | None, origins: tuple[Origin, ...]) -> dict[str, Any]:
        if id(op) not in self._held:
            self._held[id(op)] = held_graphs(op)
        bodies = [{"core": core}] if core else []
        for held in self._held[id(op)]:
            if graph_id := self._held_graph(held, origins):
                bodies.append({held.kind: graph_id, "name": held.name} if held.name else {held.kind: graph_id})
        return bodies[0] if len(bodies) == 1 and "name" not in bodies[0] else {"bodies": bodies}

    def _op(
        self,
        op: Any,
        results: list[str],
        reads: list[str],
        types: list[str],
        core: str | None = None,
        origins: tuple[Origin, ...] = (),
    ) -> dict[str, Any]:
        node: dict[str, Any] = {
            "out": _one_or_list(results),
            "op": type(op).__name__,
            "domain": _ops.domain(op),
            "in": reads,
        }
        node.update(type=_one_or_list(types), attrs=_ops.attributes(op))
        node.update(self._body_keys(op, core, origins))
        node.update(views=_ops.aliases(op, "view_map"), destroys=_ops.aliases(op, "destroy_map"), name=_ops.name_of(op))
        return {key: value for key, value in node.items() if value or key in ("in", "out", "type")}

    def _core(self, apply: Any) -> str:
        """A Blockwise holds only its core op, so the one-node graph is made from the signature."""
        if hasattr(apply.op, "core_dims"):
            ranks = [len(axes) for side in apply.op.core_dims for axes in side]
        else:
            ranks = [len(re.findall(r"\w+", axes)) for axes in re.findall(r"\((.*?)\)", apply.op.signature)]
        types = [_ops.type_text(v.type, rank) for v, rank in zip([*apply.inputs, *apply.outputs], ranks)]
        inputs = {f"$i{position}": types[position] for position in range(len(apply.inputs))}
        results = [f"$o{position}" for position in range(len(apply.outputs))]
        node = self._op(apply.op.core_op, results, list(inputs), types[len(inputs) :])
        return self._add_graph("", "core", {"inputs": inputs, "nodes": [node], "outputs": results})

    def _place_keys(self, apply: Any, origin: Origin | None) -> dict[str, Any]:
        if origin:
            keys = {"name": origin.name, **origin.keys(), "at": self._traces.key([origin.trace or ()])}
        else:
            traces = [recorded_traces(output) for output in apply.outputs]
            if self._model:
                traces = [[from_users_line(frames) or () for frames in recorded] for recorded in traces]
            keys = {"at": next(filter(None, map(self._traces.key, traces)), None)}
        return {key: item for key, item in keys.items() if item}

    def _describe(self, graph: Graph, is_top: bool, origins: tuple[Origin, ...] = ()) -> dict[str, Any]:
        """`origins` are those of the nodes of a fused node's graph."""
        parts: dict[str, Any] = {"inputs": {}, "constants": {}, "nodes": []}
        names = Ids()
        ids: dict[int, str] = {}
        updated = {id(variable) for variable, _ in graph.updates}

        def define(variable: Any, hint: str) -> str:
            name = "" if type(variable).__name__ == "NominalVariable" else variable.name
            ids[id(variable)] = made = names.make(graph.names.get(id(variable), name or ""), hint)
            return made

        def add_leaf(variable: Any, is_constant: bool) -> str:
            is_shared = is_top and (hasattr(variable, "container") or id(variable) in updated)
            made = define(variable, "c" if is_constant else "i")
            self.inputs += [variable] if is_top and not is_constant else []
            parts["constants" if is_constant else "inputs"][made] = self._leaf(
                variable, is_shared, is_top or is_constant
            )
            return made

        def find(variable: Any) -> str:
            return ids.get(id(variable)) or add_leaf(variable, hasattr(variable, "data"))

        for variable in graph.inputs:
            add_leaf(variable, False)
        inner_origins = iter(origins)
        for apply in walk(graph):
            op = apply.op
            origin = origin_of(apply) if is_top else next(inner_origins, None)
            reads = [find(variable) for variable in apply.inputs]
            hint = type(op.scalar_op if type(op).__name__ == "Elemwise" else op).__name__
            results = [define(variable, hint) for variable in apply.outputs]
            types = [_ops.type_text(variable.type) for variable in apply.outputs]
            core = self._core(apply) if is_blockwise(op) else None
            node = self._op(op, results, reads, types, core, origin.inner if origin else ())
            if named_axes := _ops.axis_names(apply):
                node["attrs"] = {**node.get("attrs", {}), **named_axes}
            parts["nodes"].append({**node, **self._place_keys(apply, origin)})
        parts["outputs"] = [find(variable) for variable in graph.outputs]
        parts["updates"] = {find(shared): find(result) for shared, result in graph.updates}
        return parts


def _replace(path: Path, data: bytes) -> None:
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        temporary.write_bytes(data)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _npz(arrays: Mapping[str, Any]) -> bytes:
    """Unlike numpy.savez, this takes any name and gives the same bytes each time."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(name + ".npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    return buffer.getvalue()


def _example_inputs(
    graph: Graph, given: Mapping[Any, Any] | Sequence[Any], document_inputs: list[Any]
) -> dict[str, Any]:
    by_name = {graph.names.get(id(v), v.name) or f"i{position}": v for position, v in enumerate(document_inputs)}
    wanted = [name for name, variable in by_name.items() if not hasattr(variable, "container")]
    if isinstance(given, Mapping):
        named = _values_by_name(None, given)
    elif len(given) == len(wanted):
        named = dict(zip(wanted, given))
    else:
        raise ValueError(f"{len(given)} example inputs were given for the inputs {wanted}")
    unknown = [name for name in named if name not in by_name]
    if unknown:
        raise ValueError(f"the graph has no input {unknown[0]!r}; its inputs are {wanted}")
    named = {name: value.toarray() if hasattr(value, "toarray") else value for name, value in named.items()}
    return {name: np.asarray(value, dtype=by_name[name].type.dtype) for name, value in named.items()}


def _values_by_name(obj: Any, inputs: Mapping[Any, Any] | Sequence[Any] | None) -> dict[str, Any]:
    if isinstance(inputs, Mapping):
        return {key if isinstance(key, str) else key.name: value for key, value in inputs.items()}
    return dict(zip((variable.name for variable in getattr(obj, "value_vars", ())), inputs or ()))


def _is_of_torch(obj: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(obj, (torch.nn.Module, torch.export.ExportedProgram))


def _torch_archive(obj: Any, inputs: Any, root: Path, data: bool = False) -> bytes:
    archive: bytes = importlib.import_module("opscope._torch").archive(obj, inputs, root, data)
    return archive


def _dump_torch(obj: Any, target: Path, inputs: Any, root: Path, data: bool) -> None:
    archive = _torch_archive(obj, inputs, root, data)
    if target.suffix in (".yaml", ".yml"):
        call("convert", "-", "-o", str(target.absolute()), *(["--with-data"] if data else []), graph=archive)
    else:
        _replace(target, archive)
    if data and inputs is not None:
        arrays = importlib.import_module("opscope._torch").example_arrays(inputs)
        _replace(target.with_suffix(".inputs.npz"), _npz(arrays))


def graph_bytes(obj: Any, inputs: Any = None) -> bytes:
    """A file without data, for the program to read."""
    return _torch_archive(obj, inputs, project_root(Path.cwd())) if _is_of_torch(obj) else dumps(obj).encode()


def dumps(obj: Any, *, compiled: bool = False, root: str | os.PathLike[str] | None = None) -> str:
    """The text that `dump` would write, without data."""
    if _is_of_torch(obj):
        raise TypeError("a PyTorch program is saved as an archive, and not as text: use dump")
    graph = top_level(obj, {}, compiled=compiled)
    return _Document(graph, Path(root) if root else project_root(Path.cwd())).text()


def dump(
    obj: Any,
    path: str | os.PathLike[str],
    inputs: Any = None,
    *,
    data: bool = False,
    compiled: bool = False,
    root: str | os.PathLike[str] | None = None,
) -> None:
    """Save a graph for opscope.

    Args:
        obj: A compiled function, a variable, a FunctionGraph, a PyMC model (for its log-density and gradient),
            or a list or dict of these. Or a PyTorch module, which is exported on the meta device unless `data` is
            set, or an ExportedProgram.
        path: The YAML file to write, such as "model.yaml". For PyTorch, usually "model.pt2".
        data: Also write the arrays of more than 16 elements, to "model.npz". Otherwise only their digests are kept.
            The dump of a PyMC model then also holds its initial point, or `inputs`, so it runs with nothing else.
            For each op that opscope cannot run, it holds the outputs and the time in Python at that point.
        inputs: Example inputs by name or in order, written to "model.inputs.npz" for `opscope run --inputs`.
            A PyTorch module needs them, as a tensor, a tuple or a dict, and they are written only with `data`.
        compiled: Save a PyMC model as NUTS calls it: fused, and with one vector for all continuous variables.
        root: The folder that source paths are relative to. The default is the git repository that holds `path`,
            or else the current folder.
    """
    target = Path(path)
    project = Path(root) if root else project_root(target.parent)
    if _is_of_torch(obj):
        _dump_torch(obj, target, inputs, project, data)
        return
    given = _values_by_name(obj, inputs)
    graph = top_level(obj, given, compiled=compiled, data=data)
    document = _Document(graph, project, data)
    if data and graph.model:
        record = importlib.import_module("opscope._pymc.recordings").record
        document.add_recordings(record(graph, document.text(), graph.model["notes"]))
    if compiled and graph.model and inputs is not None:
        inputs = {variable.name: graph.point[id(variable)] for variable in graph.inputs}
    examples = None if inputs is None else _example_inputs(graph, inputs, document.inputs)
    arrays_path = target.with_suffix(".npz")
    text = document.text(arrays_path.name if data else None)
    if data and document.values.arrays:
        _replace(arrays_path, _npz(document.values.arrays))
    if examples is not None:
        _replace(target.with_suffix(".inputs.npz"), _npz(examples))
    _replace(target, text.encode())
