"""Recording a PyTorch module or an exported program with torch.profiler."""

from __future__ import annotations

import contextlib
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch

from opscope._dump import _replace
from opscope._process import OpscopeError
from opscope._record.timing import Plan, Take, matched_profile, model_beside, seconds_of
from opscope._torch import _arguments, _tensors_in, archive
from opscope._traces import project_root


def _export(module: Any, inputs: Any) -> Any:
    """On the module's real devices, so that the graph tells where each node ran."""
    module = getattr(module, "_orig_mod", module)  # of torch.compile
    # An archive cannot describe a result of the user's own class.
    with module.register_forward_hook(lambda _module, _inputs, result: tuple(_tensors_in(result))):
        return torch.export.export(module, *_arguments(inputs))


def _archive_without_weights(program: Any, root: Path) -> bytes:
    weights, examples = dict(program.state_dict), program.example_inputs
    try:
        for name, weight in weights.items():
            empty = weight.detach().to("meta")
            is_parameter = isinstance(weight, torch.nn.Parameter)
            program.state_dict[name] = torch.nn.Parameter(empty, weight.requires_grad) if is_parameter else empty
        program.example_inputs = None
        return archive(program, None, root)
    finally:
        program.state_dict.update(weights)
        program.example_inputs = examples


@contextlib.contextmanager
def _state_kept(module: Any) -> Iterator[None]:
    """A call may change buffers, such as running statistics, and draws random numbers."""
    saved = [(buffer, buffer.clone()) for buffer in module.buffers()]
    gpus = range(torch.cuda.device_count()) if torch.cuda.is_initialized() else []
    try:
        with torch.random.fork_rng(gpus):
            yield
    finally:
        for buffer, value in saved:
            buffer.copy_(value)


def _caller(module: Any, inputs: Any) -> Callable[[], None]:
    args, kwargs = _arguments(inputs)

    def run() -> None:
        module(*args, **kwargs)
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()

    return run


def _trace(run: Callable[[], None], calls: int) -> bytes:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*Profiler clears events")  # between cycles, of which there is one
        with torch.profiler.profile(record_shapes=True) as profiler:
            seconds_of(run, calls + 1)  # the program leaves out the first call of a trace
        trace = Path(folder, "trace.json")
        profiler.export_chrome_trace(str(trace))
        return trace.read_bytes()


def _profile_if_recognised(model: Path, trace: bytes) -> dict[str, Any] | None:
    """None if most of the time went to ops that the graph lacks, as on a fast path or after torch.compile."""
    try:
        profile = matched_profile(model, trace)
    except OpscopeError:
        return None
    in_nodes = sum(node["own_seconds"] for node in profile["nodes"])
    return profile if in_nodes >= sum(extra["seconds"] for extra in profile["extra_ops"]) else None


def take(obj: Any, profile: Path, inputs: Any, plan: Plan) -> Take:
    is_exported = isinstance(obj, torch.export.ExportedProgram)
    module = obj.module() if is_exported else obj
    model = model_beside(profile, ".pt2")
    run = _caller(module, inputs)
    with torch.no_grad(), _state_kept(module):
        rehearsal = plan.rehearse(run)
        with torch.enable_grad():  # as users export, so that the profile also fits an archive of their own
            program = obj if is_exported else _export(module, inputs)
        _replace(model, _archive_without_weights(program, project_root(profile.parent)))
        trace = _trace(run, rehearsal.calls)
        matched = matched_profile(model, trace) if is_exported else _profile_if_recognised(model, trace)
        if matched is None:
            run_exported = _caller(program.module(), inputs)
            seconds_of(run_exported, plan.warm_up)
            matched = matched_profile(model, _trace(run_exported, rehearsal.calls))
            matched["notes"].append(
                "the module runs fused ops that its graph lacks, so these are the times of its exported program. "
                "The time with the profiler off is the module's own"
            )
    matched["first_call_seconds"] = rehearsal.first_seconds
    return Take(model, matched, rehearsal.seconds)
