"""Save Theano, Aesara, PyTensor and PyMC graphs for opscope, and check or show them."""

from opscope._dump import dump, dumps
from opscope._process import OpscopeError
from opscope._program import Finding, GraphWarning, check, function, show

__all__ = ["Finding", "GraphWarning", "OpscopeError", "check", "dump", "dumps", "function", "show"]
