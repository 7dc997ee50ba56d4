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
        saved = dumps(getattr(models, name)(), 5)
        subprocess.run([sys.argv[1], "convert", "-", "-o", HERE / f"{name}.yaml"], input=saved, check=True)


if __name__ == "__main__":
    main()
