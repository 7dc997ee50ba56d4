"""Asks the installed ONNX Runtime where it puts the nodes of a model. No kernel runs, so no GPU is needed."""

import functools
import os
import re
import sys
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER"] = "1"
sys.path.append(str(Path(__file__).parents[2] / "resources/onnx"))

import make_kernel_table as stand_ins
import onnx
import onnxruntime

# While a session starts, the CUDA provider asks about the card, and copies the weights to its memory.
CUDA_RUNTIME = """
#include <stdlib.h>
#include <string.h>
#include "%s/include/driver_types.h"
#define CARD {.major = 9, .warpSize = 32, .multiProcessorCount = 64, .maxThreadsPerBlock = 1024, \\
              .maxThreadsPerMultiProcessor = 2048, .sharedMemPerBlock = 1 << 16, .totalGlobalMem = 1L << 33}
int cudaGetDeviceProperties(struct cudaDeviceProp* card) { *card = (struct cudaDeviceProp)CARD; return 0; }
int cudaGetDeviceProperties_v2(struct cudaDeviceProp* card) { return cudaGetDeviceProperties(card); }
int cudaGetDeviceCount(int* count) { *count = 1; return 0; }
int cudaGetDevice(int* device) { *device = 0; return 0; }
int cudaStreamIsCapturing(void* stream, int* status) { *status = 0; return 0; }
int cudaMemGetInfo(size_t* unused, size_t* total) { *unused = *total = 1L << 33; return 0; }
int cudaMalloc(void** memory, size_t size) { *memory = aligned_alloc(256, size + 256 - size %% 256); return 0; }
int cudaMallocHost(void** memory, size_t size) { return cudaMalloc(memory, size); }
int cudaFree(void* memory) { free(memory); return 0; }
int cudaFreeHost(void* memory) { return cudaFree(memory); }
"""
CUDNN = """
int cudnnCreate(void** handle) { *handle = handle; return 0; }
int cudnnDropoutGetStatesSize(void* handle, long* size) { *size = 256; return 0; }
int cudnnGetTensorNdDescriptor(void* tensor, int most, int* type, int* rank, int* sizes, int* strides) {
    *rank = most;
    for (int axis = 0; axis < most; ++axis) sizes[axis] = strides[axis] = 1;
    return 0;
}
"""
FLOAT16 = onnx.TensorProto.FLOAT16
# With a GPU provider, a node that has none is first noticed where copies are added.
NO_KERNEL = (
    "Could not find an implementation|Failed to find kernel|transformer_memcpy|is not a registered function"
    "|is till opset|layout.? == 0|Training mode does not support"
)


@functools.cache
def options_for(provider: str) -> tuple[Any, list[str] | None]:
    onnxruntime.set_default_logger_severity(4)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    if provider == "webgpu":
        import onnxruntime_ep_webgpu as plugin

        onnxruntime.register_execution_provider_library("webgpu", plugin.get_library_path())
        devices = [device for device in onnxruntime.get_ep_devices() if device.ep_name == plugin.get_ep_name()]
        options.add_provider_for_devices(devices, {})
        return options, None
    if provider == "cuda":
        runtime = CUDA_RUNTIME % os.environ.get("CUDA_PATH", "/usr/local/cuda")
        sources = {"libcudart": runtime, "libcudnn": CUDNN}
        for library, functions in stand_ins.wanted_functions(stand_ins.gpu_providers()).items():
            stand_ins.load_stand_in(library, functions, sources.get(library.split(".")[0], ""))
    return options, [f"{provider.upper()}ExecutionProvider"]


def every_node(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    nodes = []
    for node in graph.node:
        nodes.append(node)
        nodes += [inner for attribute in node.attribute for inner in every_node(attribute.g)]
    return nodes


def host_work(nodes: list[onnx.NodeProto], on_host: set[str], on_device: set[str]) -> list[str]:
    """The nodes on the host but for shape arithmetic: what reads a shape, or a result of such a node."""
    sizes: set[str] = set()
    work = []
    for node in nodes:
        if node.op_type in ("Shape", "Size") or (node.name not in on_device and not sizes.isdisjoint(node.input)):
            sizes.update(node.output)
        elif node.name in on_host:
            work.append(node.name)
    return work


def placement_of(path: str, provider: str) -> dict[str, Any]:
    """`refused` if a missing kernel stops the session, and `error` if something else does.

    Otherwise `work` names the nodes on the host that are no shape arithmetic, and `host` all that are there,
    with those that the runtime merged into an equal one there, or expanded into parts of which some are there.
    """
    options, providers = options_for(provider)
    try:
        session = onnxruntime.InferenceSession(path, options, providers, enable_fallback=False)
    except Exception as error:
        return {"refused": True} if re.search(NO_KERNEL, str(error)) else {"error": str(error)[:300]}
    if provider == "cpu":
        return {"host": [], "work": []}
    on_host: dict[str, str] = {}
    on_device: dict[str, str] = {}
    for part in session.get_provider_graph_assignment_info():
        side = on_host if part.ep_name == "CPUExecutionProvider" else on_device
        side.update({node.name: node.op_type for node in part.get_nodes()})
    model = onnx.load(path, load_external_data=False)
    nodes = every_node(model.graph) + [node for function in model.functions for node in function.node]
    # Release 1.24 leaves out of its record the float16 nodes that it puts between casts on the host.
    if (
        not on_host
        and not on_device
        and any(value.type.tensor_type.elem_type == FLOAT16 for value in model.graph.input)
    ):
        on_host = {node.name: node.op_type for node in nodes}
    has_parts = bool(on_host.keys() - {node.name for node in nodes})
    host_ops = set(on_host.values())
    unplaced = [node for node in nodes if node.name not in on_device]
    host = [node.name for node in unplaced if node.op_type in host_ops or (has_parts and is_function(node))]
    return {"host": host, "work": host_work(nodes, set(on_host), set(on_device))}


def is_function(node: onnx.NodeProto) -> bool:
    if not onnx.defs.has(node.op_type, node.domain):
        return False
    schema: Any = onnx.defs.get_schema(node.op_type, node.domain)
    return bool(schema.has_function or schema.has_context_dependent_function)
