"""Save Theano, Aesara, PyTensor, PyMC and PyTorch graphs for opscope, and check or show them."""

from opscope._dump import dump, dumps
from opscope._notebook import Report, diff, profile
from opscope._process import OpscopeError
from opscope._program import Finding, GraphWarning, check, function
from opscope._record import record
from opscope._record.recording import Recording
from opscope._show import show

__all__ = [
    "Finding",
    "GraphWarning",
    "OpscopeError",
    "Recording",
    "Report",
    "check",
    "diff",
    "dump",
    "dumps",
    "function",
    "profile",
    "record",
    "show",
]
