"""What a model does with the science build, which $WENTLE_PYTHON names."""

import os
import struct
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

sys.path.append(str(Path(__file__).parent.with_name("peers")))
import servers

WENTLE = os.environ["WENTLE_BINARY"]
CHART = """python3 -c '
import matplotlib.pyplot as plt, pandas as pd
totals = pd.read_csv("sales.csv").groupby("city").amount.sum()
print(totals.to_dict())
figure, axes = plt.subplots(figsize=(4, 3), layout="constrained")
totals.plot.bar(ax=axes, color="red", title="Sales in €")
figure.savefig("chart.png", dpi=100)
image = plt.imread("chart.png")
print(0.1 < (image[..., :3] == (1, 0, 0)).all(axis=2).mean() < 0.5)'"""


def run(script, *flags):
    return subprocess.run([WENTLE, *flags, "-c", script], capture_output=True, text=True, timeout=600)


def test_a_table_is_uploaded_and_comes_back_as_a_chart():
    table = "\ufeffcity,amount\r\nOslo,1\r\nRome,4000000000\r\nOslo,3000000000\r\n".encode()
    with servers.wentle(WENTLE, "--python", os.environ["WENTLE_PYTHON"]) as server:
        client = httpx.Client(
            base_url=server.url, headers={"Authorization": f"Bearer {servers.KEY}"}, timeout=600
        )
        client.post("/files/upload", params={"directory": "."}, files={"file": ("sales.csv", table)})
        reply = client.post("/execute", params={"wait": 300}, json={"command": CHART}).json()
        output = "".join(it["data"] for it in reply["output"]).splitlines()
        # On a busy machine, matplotlib first says that it is finding its fonts.
        assert output[-2:] == ["{'Oslo': 3000000001, 'Rome': 4000000000}", "True"]
        image = client.get("/files/read", params={"path": "chart.png"})
    assert image.headers["content-type"] == "image/png"
    assert struct.unpack_from(">II", image.content, 16) == (400, 300)


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        (
            "Image.new('RGB', (9, 9), 'red').save('a.jpg'); print(Image.open('a.jpg').getpixel((4, 4)))",
            "(254, 0, 0)",
        ),
        ("print(ImageFont.load_default(20).getlength('Wentle') > 50)", "True"),
        ("try: numpy.linalg.inv([[0]])\nexcept numpy.linalg.LinAlgError as it: print(it)", "Singular matrix"),
        ("print(len(plt.contour([[0, 1], [1, 2]], [0.5]).get_paths()[0])); plt.savefig('a.pdf')", "2"),
        ("print(len(matplotlib.tri.Triangulation([0, 1, 0, 1], [0, 0, 1, 2]).triangles))", "2"),
        ("try: matplotlib.ft2font.FT2Font('/etc/passwd')\nexcept RuntimeError: print('caught')", "caught"),
    ],
)
def test_each_library_works(program, expected):
    imports = "import matplotlib.pyplot as plt, matplotlib.tri, numpy; from PIL import Image, ImageFont"
    result = run(f"python3 - <<'END'\n{imports}\n{program}\nEND")
    assert (result.stdout, result.stderr) == (f"{expected}\n", "")


def test_everyday_operations_print_what_they_do_natively():
    program = Path(__file__).with_name("operations.py").read_text()
    expected = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    result = subprocess.run([WENTLE, "-c", "python3"], input=program, capture_output=True, text=True)
    assert (result.stderr, result.stdout) == ("", expected.stdout)


def test_pip_sees_them_from_an_environment():
    result = run(
        "python3 -m venv env; . env/bin/activate; pip install -q numpy pandas matplotlib && pip check"
    )
    assert (result.stdout, result.stderr) == ("No broken requirements found.\n", "")


def test_a_file_that_is_cut_short_is_refused(tmp_path):
    with open(os.environ["WENTLE_PYTHON"], "rb") as whole:
        (tmp_path / "cut.pack").write_bytes(whole.read(5_000_000))
    assert "cut.pack is damaged or cut short" in run("true", "--python", tmp_path / "cut.pack").stderr
