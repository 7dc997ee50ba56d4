"""Save the example graphs.

usage: python make_examples.py OPSCOPE

Needs PyTensor 2 and PyMC. gpu_fallback.yaml is written by hand.
"""

import importlib
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def main() -> None:
    sys.path.append(str(HERE.parents[1] / "tests" / "data"))
    dumps = importlib.import_module("scrubbed_pickle").dumps
    models = importlib.import_module("models")
    (HERE / "classifier.pkl").write_bytes(dumps(models.classifier(), 5))
    for name in ("classifier", "gated_network", "pymc_regression"):
        model = getattr(models, name)
        converted = subprocess.check_output([sys.argv[1], "convert", "-"], input=dumps(model(), 5))
        # The window's start page shows the first comment.
        (HERE / f"{name}.yaml").write_bytes(f"# {model.__doc__}\n".encode() + converted)


if __name__ == "__main__":
    main()
