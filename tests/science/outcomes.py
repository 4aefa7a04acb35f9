"""A pytest plugin that adds each test's outcome to the file $OUTCOMES, and leaves out the tests that it has.

A test counts as crashed until it ends, so the next run carries on after one that ends the interpreter.
"""

import json
import os
import re
from pathlib import Path

import pytest


def read(path):
    return dict(map(json.loads, path.read_text().splitlines())) if path.exists() else {}


def name(test):
    """Its name without what differs between machines and runs: addresses, and the order of sets."""
    text = re.sub("0x[0-9a-f]{5,}", "0x", test.nodeid)
    return re.sub(r"(?<={)[^{}:]+(?=})", lambda it: ", ".join(sorted(it[0].split(", "))), text)


class Recorder:
    def __init__(self, path):
        self.known, self.file = read(path), path.open("a", buffering=1)

    def record(self, test, outcome):
        print(json.dumps([name(test), outcome]), file=self.file)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items):
        items[:] = [it for it in items if name(it) not in self.known]

    def pytest_runtest_setup(self, item):
        self.record(item, "crashed")

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            self.record(report, report.outcome)

    def pytest_unconfigure(self):
        self.file.close()


def pytest_configure(config):
    config.pluginmanager.register(Recorder(Path(os.environ["OUTCOMES"])))
