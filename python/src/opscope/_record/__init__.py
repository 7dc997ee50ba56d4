"""Recording a runtime's own profile. Only those who pass a runtime's object import its file."""

from __future__ import annotations

import importlib
import json
import os
import sys
from pathlib import Path
from typing import Any

from opscope._dump import _is_of_torch, _replace
from opscope._graphs import compiled_function
from opscope._notebook import _duration
from opscope._process import call, program
from opscope._record.recording import Recording
from opscope._record.timing import Plan, Take


def _runtime_of(obj: Any) -> str:
    onnxruntime = sys.modules.get("onnxruntime")
    if onnxruntime is not None and isinstance(obj, onnxruntime.InferenceSession):
        return "ort_session"
    if _is_of_torch(obj):
        return "torch_module"
    if compiled_function(obj) is not None:
        return "pytensor_function"
    raise TypeError(
        "expected an InferenceSession of ONNX Runtime, a compiled PyTensor function, a PyTorch module or an "
        f"ExportedProgram, not {type(obj).__name__}. For a PyMC model, pass model.compile_dlogp() or the like"
    )


def _profile_path(path: Any) -> Path:
    if not isinstance(path, (str, os.PathLike)):
        raise TypeError(f"the path of the profile comes before the inputs, but a {type(path).__name__} is in its place")
    target = Path(path)
    if target.suffix != ".json":
        raise ValueError(f"{target}: the name of a profile must end in .json")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"{target}: there is no folder {target.parent}")
    return target


def record(
    obj: Any,
    path: str | os.PathLike[str],
    inputs: Any = None,
    *,
    calls: int | None = None,
    warm_up: int = 3,
    providers: Any = None,
) -> Recording:
    """Call a model in its own runtime, and save the time and the device of each node for `--profile`.

    Args:
        obj: An InferenceSession of ONNX Runtime, a compiled PyTensor function (also one that PyMC wraps), a PyTorch
            module or an ExportedProgram. It is left as it was.
        path: The profile to write, such as "times.json". Unless a session's model is a file already, the graph is
            saved beside it, as "times.recorded.onnx", ".yaml" or ".pt2".
        inputs: What one call takes: a dict by name, a list or a tuple in order, or a single array.
        calls: How many calls to count. The default is as many as take a second, from 5 to 1,000, or to 50 where the
            runtime writes an event for each node.
        warm_up: How many calls come before those, and do not count.
        providers: For a session whose providers do not report their options: the list that it was made with.
    """
    runtime = _runtime_of(obj)
    target = _profile_path(path)
    plan = Plan(calls, warm_up)
    if providers is not None and runtime != "ort_session":
        raise TypeError("only a session of ONNX Runtime has providers")
    options = {} if providers is None else {"providers": providers}
    program()  # before calls that may take minutes
    take: Take = importlib.import_module(f"{__name__}.{runtime}").take(obj, target, inputs, plan, **options)
    take.profile["notes"].append(f"with the profiler off, a call takes {_duration(take.plain_seconds)}")
    _replace(target, json.dumps(take.profile).encode())
    return Recording(
        model=take.model,
        profile=target,
        seconds_per_call=take.profile["seconds_per_call"],
        seconds_without_profiler=take.plain_seconds,
        text=call("report", str(take.model.absolute()), "--profile", str(target.absolute())),
        data=take.profile,
    )
