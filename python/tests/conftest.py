"""These tests need a framework, and the built program in OPSCOPE or on the PATH."""

import json
import os
import subprocess

import pytest

os.environ["ORT_DISABLE_TELEMETRY"] = "1"


@pytest.fixture
def cli():
    def run(*words, exits=(0,), cwd=None):
        command = [os.environ.get("OPSCOPE", "opscope"), *map(str, words)]
        done = subprocess.run(command, capture_output=True, text=True, cwd=cwd)
        assert done.returncode in exits, done.stderr
        return json.loads(done.stdout) if "json" in words else done.stdout

    return run
