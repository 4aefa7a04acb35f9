"""pip and venv in a sandbox, with packages that the tests make and serve."""

import functools
import subprocess
import threading
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

LINUX = "cp313-cp313-manylinux_2_17_x86_64"
SO = "cpython-313-x86_64-linux-gnu.so"
ELF = "\x7fELF"
GRANT = "--allow-net https://pypi.org,https://files.pythonhosted.org"


def make_wheel(index, name, files, tag="py3-none-any", requires=(), version=1):
    (index / name).mkdir(exist_ok=True)
    needs = "".join(f"Requires-Dist: {it}\n" for it in requires)
    with zipfile.ZipFile(index / name / f"{name}-{version}-{tag}.whl", "w") as wheel:
        wheel.writestr(
            f"{name}-{version}.dist-info/METADATA",
            f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
        )
        wheel.writestr(
            f"{name}-{version}.dist-info/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n"
        )
        wheel.writestr(f"{name}-{version}.dist-info/RECORD", "")
        for path, text in files.items():
            wheel.writestr(path, text)


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    """The address of an index."""
    folder = tmp_path_factory.mktemp("index")
    wheel = functools.partial(make_wheel, folder)
    wheel("both", {"both.py": "kind = 'pure'"})
    wheel("both", {f"both.{SO}": ELF}, LINUX)
    fallback = "try:\n from ._fast import kind\nexcept ImportError:\n kind = 'fallback'"
    wheel("optional", {"optional/__init__.py": fallback, f"optional/_fast.{SO}": ELF}, LINUX, ["both"])
    twins = {"twin/__init__.py": "kind = 'source'", "twin/__init__.cpython-311-x86_64-linux-gnu.so": ELF}
    wheel("twin", twins, "cp311-cp311-manylinux2014_x86_64")

    needy = "try:\n from . import _core\nexcept ImportError:\n raise ImportError('Reinstall')"
    wheel("eager", {"eager/__init__.py": needy, "eager/other.py": "", f"eager/_core.{SO}": ELF}, LINUX)
    lazy = {"lazy/__init__.py": "", "lazy/a.py": "from ._rust import f", "lazy/b.py": "import lazy.a"}
    wheel("lazy", {**lazy, "lazy/_rust.abi3.so": ELF}, "cp39-abi3-manylinux_2_28_x86_64")
    wheel("program", {"program-1.data/scripts/program": ELF}, "py3-none-manylinux_2_17_x86_64")
    wheel("app", {"app.py": ""}, requires=["eager"])
    wheel("model", {"model.py": "import pydantic_core"}, requires=["pydantic-core<99"])
    wheel("model", {"model.py": "import pydantic_core"}, requires=["pydantic-core==99"], version=2)
    wheel("chart", {"chart.py": ""}, requires=["numpy"])

    handler = functools.partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def run(wentle_binary):
    def run(script, *flags, status=0):
        command = [wentle_binary, *flags, "-c", f"set -e; exec 2>&1; {script}"]
        result = subprocess.run(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, timeout=600
        )
        assert result.returncode == status, result.stdout
        return result.stdout

    return run


def granted(index):
    return "--allow-net", index, "--env", f"PIP_INDEX_URL={index}"


def test_packages_with_a_fallback_install_from_a_granted_index(run, index):
    script = """printf 'optional\\ntwin\\n' > requirements.txt; pip install -qr requirements.txt
        python3 -c 'import both, optional, twin; print(both.kind, optional.kind, twin.kind)'; pip check"""
    assert run(script, *granted(index)) == "pure fallback source\nNo broken requirements found.\n"


def test_packages_that_need_native_code_are_named_and_nothing_is_installed(run, index):
    output = run("! pip install -q app lazy program optional; ! ls ~/.local/lib", *granted(index))
    names, _, _ = output.removeprefix("ERROR: ").partition(" cannot work without native code")
    assert sorted(names.split(", ")) == ["eager 1 (needed by app)", "lazy 1", "program 1"]
    assert "No such file" in output


def test_an_environment_resolves_around_a_package_that_is_linked_in(run, index):
    script = """python3 -m venv env; . env/bin/activate; pip install -q model pyyaml; python -c 'import model'
        pip list --format freeze | grep model; pip check; pip install -q model==2"""
    *lines, error = run(script, *granted(index), status=1).splitlines()
    assert lines[:2] == ["model==1", "No broken requirements found."]
    assert "pydantic-core==99" in error and "is linked into this Python" in error


def test_numpy_is_said_to_be_in_the_science_build(run, index):
    script = "! pip install -q numpy && ! pip install -q chart && ! python3 -c 'import numpy'"
    assert run(script, *granted(index)).count("--python science.pack") == 3


def test_native_code_is_installed_for_another_machine(run, index):
    script = "pip install -q --platform manylinux_2_17_x86_64 --no-deps --target out eager; ls out/eager/*.so"
    assert run(script, *granted(index)) == f"out/eager/_core.{SO}\n"


def test_without_a_grant_the_last_line_names_the_flag(run):
    output = run("pip install six", status=1)
    assert "Retrying" not in output
    assert GRANT in output.splitlines()[-1]


def test_so_does_a_refused_download(run):
    output = run("pip install -q https://files.pythonhosted.org/both-1-py3-none-any.whl", status=1)
    assert "Retrying" not in output
    assert GRANT in output


def test_an_environment_gets_pytest_and_a_project_with_no_grant(run, tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/tool.py").write_text("def main(): print(__file__)")
    (tmp_path / "pyproject.toml").write_text(
        '[project]\nname = "tool"\nversion = "1"\ndependencies = ["pytest"]\nscripts.tool = "tool:main"'
    )
    script = (
        """python3 -m venv env; . env/bin/activate; pip install -qq --no-compile -e .; tool; type -p pytest"""
    )
    output = run(script, "--mount", f"{tmp_path}:/workspace:cow")
    assert output == "/workspace/src/tool.py\n/workspace/env/bin/pytest\n"


def test_a_source_package_is_told_that_there_is_no_compiler(run):
    script = """echo 'from setuptools import *; setup(ext_modules=[Extension("c", ["c.c"])])' > setup.py
        touch c.c; pip install ."""
    assert "This sandbox has no compiler" in run(script, status=1)


def test_the_pip_of_an_environment_can_be_replaced_and_stays_fitted(run, tmp_path):
    script = """python3 -m venv 'my env'; . 'my env/bin/activate'; pip --version
        pip install -qq --force-reinstall --no-compile pip; find 'my env/lib' -type l -o -name '~*'
        pip install -q six"""
    first, *rest = run(script, "--mount", f"{tmp_path}:/workspace:rw", status=1).splitlines()
    assert "from /workspace/my env/lib/python3.13/site-packages/pip " in first
    assert rest[0].startswith("WARNING: This sandbox may not reach pypi.org")
    assert (tmp_path / "my env/lib/python3.13/site-packages/pip/_internal/main.py").is_file()
