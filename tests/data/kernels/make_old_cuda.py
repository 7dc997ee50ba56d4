"""Saves a graph of Theano's first GPU back end, as make.py does for the others. Run it with Theano 0.8 and Python 2.

That back end's nodes can be built with no GPU, though not run, so the results are those of their twins on the CPU.
"""

import gzip
import os
import pickle

import numpy as np

os.environ["THEANO_FLAGS"] = "cxx=,floatX=float32,traceback.limit=0"

import theano
import theano.tensor as T
from theano.sandbox.cuda import basic_ops, blas, dnn, nnet
from theano.tensor.signal.pool import pool_2d

STEM = os.path.join(os.path.dirname(os.path.abspath(__file__)), "theano0_old_cuda")
to_gpu, to_host = basic_ops.gpu_from_host, basic_ops.host_from_gpu


def old_style_node(op, inputs, result_type):
    """Theano 0.8 still loads the pooling nodes of 0.7, which take a descriptor, but no longer makes them."""
    result = theano.Apply(op, inputs, [result_type()]).outputs[0]
    del op.mode
    return result


def pooling(images, window, stride, pad, mode):
    """Pairs of a result on the GPU and its twin."""
    handle = theano.gof.type.CDataType("cudnnPoolingDescriptor_t")()
    descriptor = theano.Apply(dnn.GpuDnnPoolDesc(window, stride, mode, pad), [], [handle]).outputs[0]
    on_gpu = to_gpu(images)
    pooled = old_style_node(dnn.GpuDnnPool(), [on_gpu, descriptor], on_gpu.type)
    gradient = old_style_node(dnn.GpuDnnPoolGrad(), [on_gpu, pooled, pooled, descriptor], on_gpu.type)
    twin = pool_2d(images, window, True, stride, pad, mode)
    return [(pooled, twin), (gradient, theano.grad(None, images, known_grads={twin: twin}))]


def cross_entropy(scores, bias, labels):
    as_floats = to_gpu(labels.astype("float32"))
    results = nnet.GpuCrossentropySoftmaxArgmax1HotWithBias()(to_gpu(scores), to_gpu(bias), as_floats)
    twins = T.nnet.crossentropy_softmax_argmax_1hot_with_bias(scores, bias, labels)
    gradient = nnet.GpuCrossentropySoftmax1HotWithBiasDx()(results[0], results[1], as_floats)
    twin_gradient = T.nnet.crossentropy_softmax_1hot_with_bias_dx(twins[0], twins[1], labels)
    return list(zip(results, twins)) + [(gradient, twin_gradient)]  # noqa: B905, RUF005


def main():
    dnn.version = lambda: (4000, 4000)  # a descriptor with padding asks for it
    rng = np.random.RandomState(0)
    images, filters, scores = T.ftensor4("images"), T.ftensor4("filters"), T.fmatrix("scores")
    bias, labels = T.fvector("bias"), T.ivector("labels")
    shapes = {images: (2, 2, 6, 7), filters: (3, 2, 2, 3), scores: (4, 5), bias: (5,)}
    given = {
        variable: rng.uniform(0.5, 2, shapes[variable]).astype("float32")
        for variable in (images, filters, scores, bias)
    }
    given[labels] = np.array([4, 0, 2, 2], "int32")
    pairs = cross_entropy(scores, bias, labels)
    pairs += pooling(images, (2, 2), (2, 2), (0, 0), "max") + pooling(images, (3, 2), (2, 1), (1, 1), "average_inc_pad")
    for border in ("valid", "full"):
        pairs.append(
            (
                blas.GpuConv(border)(to_gpu(images), to_gpu(filters)),
                T.nnet.conv.conv2d(images, filters, border_mode=border),
            )
        )
    twins = [twin.astype("float32") for _, twin in pairs]
    results = theano.function(list(given), twins, mode=theano.Mode("py", "None"))(*given.values())
    arrays = [(variable.name, array) for variable, array in given.items()]
    arrays += [("out_" + str(at), result) for at, result in enumerate(results)]
    np.savez_compressed(STEM + ".npz", **dict(arrays))
    with gzip.GzipFile(STEM + ".pkl.gz", "wb", mtime=0) as file:
        pickle.dump([to_host(result) for result, _ in pairs], file, 2)


if __name__ == "__main__":
    main()
