"""Save small graphs with one framework, and beside each what that framework's own objects say of it.

usage: python make_pickles.py theano|aesara|pytensor

Run it once with each of Theano 0.8 (Python 2), Theano 1.0, Aesara 2.9, PyTensor 2 and PyTensor 3.
"""

import collections
import gzip
import importlib
import inspect
import json
import os
import pickle
import sys

import numpy as np
from scrubbed_pickle import dumps, scrub

PACKAGE = sys.argv[1]
fw = importlib.import_module(PACKAGE)
T = importlib.import_module(PACKAGE + ".tensor")
LABEL = PACKAGE + fw.__version__[0]
FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "pickles")


def find(*places):
    for place in places:
        module, name = (PACKAGE + "." + place).rsplit(".", 1)
        try:
            return getattr(importlib.import_module(module), name)
        except (ImportError, AttributeError):
            continue
    raise LookupError(places)


def write(name, data):
    path = os.path.join(FOLDER, LABEL + "_" + name)
    with open(path, "wb") as out:
        if name.endswith(".gz"):
            with gzip.GzipFile("", "wb", 9, out, 0) as packed:
                packed.write(data)
        else:
            out.write(data if isinstance(data, bytes) else data.encode("utf-8"))


def save(name, obj, nodes, protocol=pickle.HIGHEST_PROTOCOL, **more):
    float64 = [n for n in nodes if any(getattr(v.type, "dtype", "") == "float64" for v in n.outputs)]
    facts = dict(more, ops=collections.Counter(type(n.op).__name__ for n in nodes), float64_nodes=len(float64))
    write(name + ".pkl.gz", dumps(obj, protocol))
    write(name + ".json", json.dumps(facts, sort_keys=True) + "\n")


def save_function(name, function, **more):
    save(name, function, function.maker.fgraph.toposort(), **more)


def nodes_of(outputs):
    return find("gof.graph.io_toposort", "graph.traversal.io_toposort", "graph.basic.io_toposort")([], outputs)


def leak():
    x, counts = T.fmatrix("x"), T.lvector("counts")
    w = fw.shared(np.asfortranarray(np.arange(6, dtype="float32").reshape(2, 3)), name="w")
    hidden = T.tanh(T.dot(x, w))
    scaled, line = hidden * counts, inspect.currentframe().f_lineno
    return [x, counts], T.exp(scaled).max(axis=1), w, line


def loop():
    a, b = T.fvector("a"), T.fvector("b")
    gate = find("compile.builders.OpFromGraph")([a, b], [T.tanh(a) * b])
    xs, start = T.fmatrix("xs"), T.fmatrix("start")
    taps = {"initial": start, "taps": [-2, -1]}
    hs, _ = fw.scan(lambda x, older, old: gate(x + older, old), sequences=xs, outputs_info=[taps])
    return fw.function([xs, start], hs)


def old_gpu_graph():
    """The first GPU back end's types and ops can be built with no GPU, though not compiled."""
    ops = importlib.import_module("theano.sandbox.cuda.basic_ops")
    on_gpu = ops.GpuElemwise(fw.scalar.tanh)(ops.gpu_from_host(T.fmatrix("x")))
    return [ops.gpu_from_host(T.sort(ops.host_from_gpu(on_gpu)))]


def main():
    inputs, out, w, line = leak()
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1) if LABEL in ("theano0", "pytensor2") else [2]:
        save("variable_protocol" + str(protocol), out, nodes_of([out]), protocol, leak_line=line)
    trained = fw.function(inputs, out, updates=[(w, w * np.float32(0.5))])
    save_function("function", trained, updates=1)
    scanned = loop()
    save_function("loop", scanned, clusters=2)
    for name, function in (("function", trained), ("loop", scanned)):
        write(name + ".txt", scrub(fw.printing.debugprint(function, print_type=True, file="str")))
    if LABEL == "theano0":
        save("gpu", old_gpu_graph(), nodes_of(old_gpu_graph()), gpu_values=3)
    if LABEL == "pytensor2":
        write("function.dot", find("d3viz.formatting.PyDotFormatter")()(trained).to_string())
        write("function_untyped.txt", fw.printing.debugprint(trained, file="str"))
        graph = find("graph.fg.FunctionGraph")(outputs=[out])
        save("graph", graph, graph.toposort())
        both = trained.maker.fgraph.toposort() + scanned.maker.fgraph.toposort()
        save("dict", {"train": trained, "others": [scanned], "epoch": 3}, both, updates=1)


if __name__ == "__main__":
    main()
