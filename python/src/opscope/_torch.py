"""Exporting a PyTorch module. Only those who pass one import this, and with it torch."""

from __future__ import annotations

import copy
import dataclasses
import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils import _pytree

from opscope._traces import portable_path

_FRAME = re.compile(r'File "(.*)"(, line \d+.*(?:\n(?!\s*File ").*)*)')


def _on_meta(item: Any) -> Any:
    return item.to("meta") if isinstance(item, torch.Tensor) else item


def _meta_for_cuda(item: Any) -> Any:
    names_cuda = isinstance(item, (str, torch.device)) and re.fullmatch(r"cuda(:\d+)?", str(item))
    return "meta" if names_cuda else item


class _CudaAsMeta(TorchFunctionMode):
    """Lets code that names the GPU, as in `x.cuda()`, be exported where there is none."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function is torch.Tensor.cuda:
            return args[0].to("meta")
        if function is torch.Tensor.to:
            args = tuple(map(_meta_for_cuda, args))
        return function(*args, **{key: _meta_for_cuda(value) for key, value in (kwargs or {}).items()})


def _tensors_in(item: Any) -> Iterator[Any]:
    if isinstance(item, torch.Tensor):
        yield item
    elif isinstance(item, (Mapping, list, tuple)):
        for each in item.values() if isinstance(item, Mapping) else item:
            yield from _tensors_in(each)
    elif dataclasses.is_dataclass(item):
        yield from _tensors_in(vars(item))


def _twin_on_meta(module: Any, moves_attributes: bool) -> Any:
    """A copy with no data. As with `module.cuda()`, tensors that are mere attributes may stay on the CPU."""
    twins: dict[int, Any] = {}
    for parameter in module.parameters():
        twins[id(parameter)] = torch.nn.Parameter(_on_meta(parameter.detach()), parameter.requires_grad)
    for buffer in module.buffers():
        twins[id(buffer)] = _on_meta(buffer.detach())
    for tensor in _tensors_in([vars(part) for part in module.modules()]):
        if id(tensor) not in twins:
            moves = moves_attributes or not tensor.is_cpu
            twins[id(tensor)] = _on_meta(tensor.detach()) if moves else tensor.detach().clone()
    twin = copy.deepcopy(module, twins)
    # An archive cannot describe a result of the user's own class, or a cache of keys.
    twin.register_forward_hook(lambda _module, _inputs, result: tuple(_tensors_in(result)))
    return twin


def _own_copy(tensor: Any) -> Any:
    return tensor.detach().clone().requires_grad_(tensor.requires_grad)


def _arguments(inputs: Any) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """With copies of the tensors, since the exporter takes one that is given twice for a single input."""
    if inputs is None:
        raise TypeError("a PyTorch module needs example inputs: a tensor, a tuple of arguments, or a dict of keywords")
    if isinstance(inputs, Mapping):
        return (), _pytree.tree_map_only(torch.Tensor, _own_copy, dict(inputs))
    in_order = tuple(inputs) if isinstance(inputs, (list, tuple)) else (inputs,)
    return _pytree.tree_map_only(torch.Tensor, _own_copy, in_order), {}


def _export_on_meta(module: Any, inputs: Any) -> Any:
    args, kwargs = _pytree.tree_map(_on_meta, _arguments(inputs))

    def attempt(moves_attributes: bool) -> Any:
        twin = _twin_on_meta(module, moves_attributes)
        with _CudaAsMeta():
            return torch.export.export(twin, args, kwargs)

    try:
        return attempt(moves_attributes=False)
    except RuntimeError as error:
        if "device" not in str(error).lower():
            raise
    # On a GPU, the module would have made its attributes there.
    return attempt(moves_attributes=True)


def _portable_stack(stack: str, root: Path) -> str:
    frames = ((file, rest) for file, rest in _FRAME.findall(stack) if file != __file__)
    return "\n".join(f'File "{portable_path(file, root)}"{rest}' for file, rest in frames)


def _portable_program(text: bytes, root: Path) -> str:
    def mend(item: dict[str, Any]) -> dict[str, Any]:
        if isinstance(item.get("stack_trace"), str):
            item["stack_trace"] = _portable_stack(item["stack_trace"], root)
        return item

    return json.dumps(json.loads(text, object_hook=mend))


def archive(obj: Any, inputs: Any, root: Path, data: bool = False) -> bytes:
    """The .pt2 file of a module or an exported program, with source paths relative to `root`."""
    saved, portable = io.BytesIO(), io.BytesIO()
    with warnings.catch_warnings():
        # Both speak of the copy, and not of the user's module.
        warnings.filterwarnings("ignore", "No complete tensor found|The tensor attributes? ")
        if isinstance(obj, torch.export.ExportedProgram):
            program = obj
        else:
            program = torch.export.export(obj, *_arguments(inputs)) if data else _export_on_meta(obj, inputs)
            program.example_inputs = None
        torch.export.save(program, saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(portable, "w") as target:
        for name in source.namelist():
            member = source.read(name)
            target.writestr(zipfile.ZipInfo(name), _portable_program(member, root) if "/models/" in name else member)
    return portable.getvalue()


def example_arrays(inputs: Any) -> dict[str, Any]:
    """The tensors among the inputs, in the order in which the program takes them."""
    tensors = (leaf.detach().cpu() for leaf in _pytree.tree_leaves(_arguments(inputs)) if torch.is_tensor(leaf))
    as_numpy = (tensor.float() if tensor.dtype == torch.bfloat16 else tensor for tensor in tensors)
    return {f"arr_{position}": tensor.numpy() for position, tensor in enumerate(as_numpy)}
