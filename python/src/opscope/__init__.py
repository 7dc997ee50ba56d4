"""Save Theano, Aesara, PyTensor, PyMC and PyTorch graphs for opscope, and check or show them."""

from opscope._dump import dump, dumps
from opscope._notebook import Report, diff, profile
from opscope._process import OpscopeError
from opscope._program import Finding, GraphWarning, check, function
from opscope._show import show

__all__ = [
    "Finding",
    "GraphWarning",
    "OpscopeError",
    "Report",
    "check",
    "diff",
    "dump",
    "dumps",
    "function",
    "profile",
    "show",
]
