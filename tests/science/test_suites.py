"""The packages' own tests, in a sandbox and natively. Their outcomes and logs are kept in $SUITES.

Native outcomes are reused. With $RETRY set, so are the sandbox's, but for those that failed.
"""

import json
import os
import subprocess
import sys
import sysconfig
from collections import Counter
from pathlib import Path

import outcomes
import pytest

HERE, FOLDER = Path(__file__).parent, Path(os.environ["SUITES"])
LINKED = "/usr/lib/python3.13/linked-packages"

PANDAS_SAMPLE = """frame/test_{api,arithmetic,reductions,query_eval}.py
    frame/methods/test_{astype,drop,fillna,sort_values,to_csv}.py
    groupby/test_{groupby,apply,counting}.py groupby/aggregate/test_aggregate.py
    io/parser/test_{header,na_values,parse_dates,c_parser_only}.py io/parser/{common,dtypes}"""

# test_simd.py tries numpy's wrappers for the machine's own vector instructions, and it has none for Wasm's.
NUMPY = "{_core,linalg,fft,random}/tests --ignore _core/tests/test_simd.py"

# For each: the share that must pass, the directory, and pytest's arguments. $1 is where packages are.
SUITES = {
    "numpy": (0.97, "$1/numpy", f"--assert plain -m 'not slow' {NUMPY}"),
    "pandas": (
        0.95,
        "$1/pandas/tests",
        f"--assert plain -m 'not (slow or network)' {' '.join(PANDAS_SAMPLE.split())}",
    ),
    "pydantic": (0.99, FOLDER / "pydantic", "tests --ignore tests/benchmarks"),
    "pydantic-core": (0.99, FOLDER / "pydantic-core", "tests --ignore tests/benchmarks"),
}
PYTEST = (
    "python3 -m pytest -q -p outcomes -p no:cacheprovider --rootdir . --tb short "
    "--continue-on-collection-errors"
)
# All passed, some failed, or none was left to run.
FINISHED = {0, 1, 5}


def run(name, shell, packages, record):
    """Runs the tests of a suite that `record` lacks, and returns all the outcomes."""
    _, directory, arguments = SUITES[name]
    variables = f"OUTCOMES={record} PYTHONSAFEPATH=1 PYTHONPATH={HERE}:{FOLDER}/pure"
    command = [*shell, "-c", f"cd {directory} && {variables} {PYTEST} {arguments}", "bash", packages]
    with record.with_suffix(".log").open("w") as log:
        while True:
            before = outcomes.read(record)
            status = subprocess.call(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            if status in FINISHED and outcomes.read(record):
                return outcomes.read(record)
            assert outcomes.read(record) != before, f"pytest could not start: see {log.name}"


def native(name):
    record = FOLDER / f"{name}.native.jsonl"
    if not record.exists():
        shell = ["env", f"PATH={Path(sys.executable).parent}:/usr/bin:/bin", "bash"]
        draft = record.with_suffix(".draft")
        run(name, shell, sysconfig.get_path("platlib"), draft)
        draft.rename(record)
    return outcomes.read(record)


def sandboxed(name):
    record = FOLDER / f"{name}.jsonl"
    earlier = outcomes.read(record) if os.environ.get("RETRY") else {}
    record.write_text(
        "".join(f"{json.dumps(it)}\n" for it in earlier.items() if it[1] in ("passed", "skipped"))
    )
    mounts = ["--mount", f"{HERE}:{HERE}:ro", "--mount", f"{FOLDER}:{FOLDER}:rw"]
    shell = [os.environ["WENTLE_BINARY"], *mounts, "--memory", "4G", "--disk", "2G", "--timeout", "1h"]
    # pydantic is for the bundled Python.
    return run(name, ["env", "-u", "WENTLE_PYTHON", *shell] if "pydantic" in name else shell, LINKED, record)


@pytest.mark.parametrize("name", SUITES)
def test_what_passes_natively_passes(name):
    expected = [test for test, outcome in native(name).items() if outcome == "passed"]
    here = sandboxed(name)
    counts = Counter(here.get(test, "absent") for test in expected)
    print(f"\n{name}: of the {len(expected)} tests that pass natively: {dict(counts.most_common())}")
    assert counts["passed"] > SUITES[name][0] * len(expected)
