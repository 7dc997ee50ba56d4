"""Recording a session of ONNX Runtime. Its profiler can only be on from the start, so a twin of it is profiled."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import onnxruntime

from opscope._dump import _replace
from opscope._process import OpscopeError
from opscope._record.timing import Plan, Take, changed, in_order, matched_profile, model_beside, seconds_of

_SETTINGS = (
    "enable_cpu_mem_arena",
    "enable_mem_pattern",
    "enable_mem_reuse",
    "execution_mode",
    "execution_order",
    "graph_optimization_level",
    "inter_op_num_threads",
    "intra_op_num_threads",
    "use_deterministic_compute",
)
_END_OF_RUN = re.compile(rb'"name" ?: ?"model_run".*\n')


def _feed(session: Any, inputs: Any) -> dict[str, Any]:
    names = [declared.name for declared in session.get_inputs()]
    if isinstance(inputs, Mapping):
        return dict(inputs)
    values = in_order(inputs)
    if len(values) != len(names):
        raise ValueError(f"{len(values)} values were given for the inputs {names}")
    return dict(zip(names, values))


def _twin(session: Any, providers: Any, folder: Path, notes: list[str]) -> Any:
    # Only the user's own options hold their libraries of ops and their plug-ins, but they may have been changed since.
    options = session._sess_options_initial or onnxruntime.SessionOptions()
    in_effect = {name: getattr(session.get_session_options(), name) for name in _SETTINGS}
    profiling = {"enable_profiling": True, "profile_file_prefix": str(folder / "events")}
    with changed(options, **in_effect, **profiling, optimized_model_filepath=""):
        options_name_providers = hasattr(options, "has_providers") and options.has_providers()
        if providers is None and not options_name_providers:
            reported = session.get_provider_options()
            providers = [(name, reported.get(name, {})) for name in session.get_providers()]
            notes += (
                f"{name} reports no options, so it was recorded with its defaults; if you gave it any, pass `providers`"
                for name, settings in providers
                if not settings and name != "CPUExecutionProvider"
            )
        twin = onnxruntime.InferenceSession(session._model_path or session._model_bytes, options, providers=providers)
    twin.disable_fallback()
    if twin.get_providers() != session.get_providers():
        raise OpscopeError(
            f"the session runs on {session.get_providers()}, but a second one for profiling got {twin.get_providers()}"
        )
    return twin


def _without_warm_up(events: bytes, warm_up: int) -> bytes:
    """The first run stays, since the program tells its time apart. Older releases write no valid JSON to edit."""
    ends = [found.end() for found in _END_OF_RUN.finditer(events)]
    if len(ends) <= warm_up:
        raise OpscopeError("ONNX Runtime's profiler was full before the warm-up ended; use a lower `warm_up`")
    counted = events[ends[warm_up - 1] : ends[-1]]  # a profiler that is full stops within a run
    return events[: ends[0]] + counted.rstrip(b",\r\n") + b"\n]\n"


def _model_file(session: Any, profile: Path) -> Path:
    if session._model_path:
        if not Path(session._model_path).is_file():
            raise FileNotFoundError(f"{session._model_path}: the session's model is no longer there")
        return Path(session._model_path)
    if not session._model_bytes:
        raise ValueError("the session was made from neither a file nor bytes, so it cannot be made again to profile it")
    model = model_beside(profile, ".onnx")
    _replace(model, session._model_bytes)
    return model


def take(session: Any, profile: Path, inputs: Any, plan: Plan, providers: Any = None) -> Take:
    feed = _feed(session, inputs)
    rehearsal = plan.rehearse(lambda: session.run(None, feed))
    model = _model_file(session, profile)
    notes: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        twin = _twin(session, providers, Path(folder), notes)
        try:
            seconds_of(lambda: twin.run(None, feed), plan.warm_up + rehearsal.calls)
        finally:
            events = Path(twin.end_profiling()).read_bytes()
    matched = matched_profile(model, _without_warm_up(events, plan.warm_up))
    matched["notes"] += notes
    return Take(model, matched, rehearsal.seconds)
