"""node and npm in a sandbox: beside the machine's Node, and with servers and packages that the tests make."""

import base64
import hashlib
import io
import json
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from origin_server import serve
from test_curl import certify

FIXTURES = Path(__file__).parents[1] / "node"


def output_of(command, **options):
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
        **options,
    )
    return done.returncode, done.stdout


@pytest.fixture
def run(wentle_binary):
    def run(script, *flags, status=0, env=None):
        command = [wentle_binary, *flags, "-c", f"set -e; {script}"]
        found, output = output_of(command, env={**os.environ, **(env or {})})
        assert found == status, output
        return output

    return run


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A project whose `node_modules` the host has installed."""
    folder = tmp_path_factory.mktemp("node") / "project"
    shutil.copytree(FIXTURES / "project", folder)
    install = ["npm", "ci", "--silent", "--ignore-scripts", "--prefer-offline", "--no-audit"]
    subprocess.run(install, cwd=folder, check=True)
    return folder


def mounted(folder):
    return "--mount", f"{folder}:{folder}", "--cwd", str(folder)


@pytest.mark.parametrize("script", sorted(path.name for path in (FIXTURES / "scripts").iterdir()))
def test_a_script_prints_what_it_does_under_the_machines_node(run, script):
    status, expected = output_of(["node", "--no-warnings", script], cwd=FIXTURES / "scripts")
    assert status == 0 and expected, expected
    assert run(f"node --no-warnings {script}", *mounted(FIXTURES / "scripts")) == expected


@pytest.mark.parametrize(
    ("command", "finding"),
    [
        ("tsc --outDir $out; cat $out/*", "error TS2532"),
        ("eslint src", "no-dupe-keys"),
        ("prettier src tsconfig.json", "  name: string;"),
    ],
)
def test_a_tool_gives_the_same_output(run, project, command, finding):
    script = f"set +e; out=$(mktemp -d); node_modules/.bin/{command}; echo $?; rm -r $out"
    _, expected = output_of(["bash", "-c", script], cwd=project)
    assert finding in expected
    assert run(script, *mounted(project)) == expected


def test_express_answers_curl(run, project):
    script = """coproc node server.js; read -r <&$COPROC
        curl -sS 'localhost:3000/hello/zo%C3%AB?a=1' -w '\\n'
        curl -sS localhost:3000/sum --json '[1, 2, 39]' -w ' %{http_code}\\n'
        curl -sS localhost:3000/files/stock.ts | cmp - src/stock.ts
        curl -sS localhost:3000/absent -o /dev/null -w '%{http_code}\\n'; kill $COPROC_PID"""
    assert run(script, *mounted(project)) == '{"hello":"zoë","a":"1"}\n42 201\n404\n'


def test_each_way_to_give_a_program(run):
    script = """node -e 'console.log(process.argv[1])' a; node -p '1 + 1'; echo 'console.log(3)' | node
        echo 'const n: number = 4; console.log(n as number)' > a.ts; node a.ts
        echo 'export default await 5' > b.mjs; node -e 'import n from "./b.mjs"; console.log(n)'
        echo 'export const n = 6' > c.mjs; node -p 'require("./c.mjs").n'
        printf 'let n = 3\\nn +\\n4\\n' | node -i | grep -o '7$'
        echo 'require("node:test")("it", () => {})' > d.test.js; node --test | grep '# pass'
        node --check d.test.js; node -e 'process.exitCode = 9' || echo $?"""
    assert run(script) == "a\n2\n3\n4\n5\n6\n7\n# pass 1\n9\n"


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("printf '\\nlet a = ;' > a.js; node --check a.js", "a.js:2\nlet a = ;\n        ^\n\nSyntaxError"),
        ("node -e '(function f() { f() })()'", "RangeError: Maximum call stack size exceeded"),
        ("node -e 'JSON.parse(\"[\".repeat(1e6))'", "RangeError: Maximum call stack size exceeded"),
        ("node -e 'eval(\"!\".repeat(1e6))'", "RangeError: Maximum call stack size exceeded"),
        ("node -e 'eval(\"(\".repeat(1e5))'", "RangeError: Maximum call stack size exceeded"),
        ("node -r absent -e 0", "Cannot find module 'absent'"),
        ("touch a.node; node -r ./a.node -e 0", "/workspace/a.node: native addons cannot be loaded"),
        ("node -e 'new worker_threads.Worker(\"./a.js\")'", "A worker thread is not available"),
        ('node -e \'require("crypto").createECDH("a")\'', "(ECDH) is not available"),
        ("echo 'enum A { B }' > a.ts; node a.ts", "enum is not supported in strip-only mode"),
        ("echo 'namespace A { export let b }' > a.ts; node a.ts", "namespace declaration is not supported"),
    ],
)
def test_a_failure_names_its_cause(run, script, cause):
    assert cause in run(script, status=1)


def test_a_flag_that_is_not_supported_is_refused(run):
    assert run("node --inspect -e 0", status=9) == "node: bad option: --inspect\n"


def test_no_output_is_lost_at_exit(run):
    script = """node -e 'process.stdout.write("x".repeat(3e6)); process.exit()' | { sleep 0.2; wc -c; }"""
    assert run(script) == "3000000\n"


def test_fetch_and_https_reach_what_is_granted_and_say_why_not(run, tmp_path_factory):
    certificate, trusted = certify(tmp_path_factory.mktemp("trusted"))
    _, unknown = certify(tmp_path_factory.mktemp("unknown"))
    source = """const [plain, tls, stranger] = process.argv.slice(1);
        for (const origin of [plain, tls]) {
            const echo = await fetch(origin + "/echo", { method: "POST", body: "x".repeat(1e6) });
            console.log((await echo.text()).endsWith("\\n" + "x".repeat(1e6)));
        }
        await new Promise((end) => https.get(tls + "/hello", (it) => it.on("end", end).pipe(process.stdout)));
        await fetch(stranger).catch((error) => console.log(error.cause.code));
        await fetch("https://absent.invalid").catch((error) => console.log(error.cause.message));"""
    with serve() as plain, serve(trusted) as tls, serve(unknown) as stranger:
        urls = [plain.url, tls.url, stranger.url]
        flags = [f"--allow-net={','.join(urls)}", f"--env=SOURCE=import https from 'https'; {source}"]
        output = run(f'node -e "$SOURCE" {" ".join(urls)}', *flags, env={"SSL_CERT_FILE": str(certificate)})
    assert output.splitlines() == [
        *("true", "true", "hello", "UNABLE_TO_VERIFY_LEAF_SIGNATURE"),
        "getaddrinfo ENOTFOUND absent.invalid; --allow-net absent.invalid would allow it",
    ]


def publish(registry, name, files, **fields):
    manifest, archive = {"name": name, "version": "1.0.0", **fields}, io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        for path, text in {"package.json": json.dumps(manifest), **files}.items():
            entry = tarfile.TarInfo(f"package/{path}")
            entry.size = len(text)
            tar.addfile(entry, io.BytesIO(text.encode()))
    integrity = "sha512-" + base64.b64encode(hashlib.sha512(archive.getvalue()).digest()).decode()
    version = {**manifest, "dist": {"tarball": f"{registry.url}/index/{name}.tgz", "integrity": integrity}}
    document = {"name": name, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}}
    registry.files |= {name: json.dumps(document).encode(), f"{name}.tgz": archive.getvalue()}


def test_npm_installs_from_a_granted_registry_and_checks_integrity(run, tmp_path):
    certificate, trusted = certify(tmp_path)
    work = tmp_path / "work"
    work.mkdir()
    with serve(trusted) as registry:
        publish(registry, "word", {"index.js": "module.exports = 'hello'"})
        tool = {"cli.js": "#!/usr/bin/env node\nconsole.log(require('word'), process.argv[2])"}
        publish(registry, "greet", tool, bin="cli.js", dependencies={"word": "1"})
        flags = [f"--allow-net={registry.url}", f"--env=npm_config_registry={registry.url}/index/"]
        flags += ["--env=npm_config_audit=false", f"--mount={work}:/workspace:rw"]
        env = {"SSL_CERT_FILE": str(certificate)}

        script = """echo '{"scripts": {"test": "greet test"}}' > package.json; npm install -s greet
            npm -s test; rm -r node_modules; npm ci -s; npx greet npx"""
        assert run(script, *flags, env=env) == "hello test\nhello npx\n"
        publish(registry, "word", {"index.js": "module.exports = 'changed'"})
        assert "EINTEGRITY" in run("npm ci", *flags, env=env, status=1)


def test_npm_needs_no_network_for_a_tarball_and_names_the_grant_otherwise(run):
    script = """mkdir tool; cd tool; echo '{"name": "tool", "version": "1.0.0", "bin": "a.js"}' > package.json
        printf '#!/usr/bin/env node\\nconsole.log("ran")' > a.js; npm pack -s; npm install -gs ./*.tgz; tool
        ! npm install absent"""
    output = run(script)
    assert output.startswith("tool-1.0.0.tgz\nran\n")
    assert "--allow-net registry.npmjs.org would allow it" in output
