"""What goes to the store, what is collected from it, and what is imported into it."""

import pytest
from services import round_trips

THOUSAND_FILES = "mkdir d{0..9}; for d in d?; do head -c 400K /dev/urandom | split -b 4K - $d/; done"
DIGEST = "cat d?/* | sha256sum"


def test_only_changes_go_to_the_store(cluster, tap):
    first, second = cluster.start(2, lease=120, tap=tap)
    first.run("ann", THOUSAND_FILES)
    second.run("ann", "true")
    tap.take()
    for node in (first, second):
        node.run("ann", f"{DIGEST}; grep -r x . | wc; cat <<< text | sort; ls -lR > /dev/null")
    assert tap.take() == []

    digest = first.run("ann", f"echo more >> d5/aa; {DIGEST}")
    assert 0 < sum(each.sent for each in tap.take()) < 3500 << 10
    assert "deleted 0 " not in cluster.collect()
    assert cluster.chunk_bytes() < 4200 << 10

    assert first.stop() == 0
    tap.take()
    tap.delay = 1
    assert second.run("ann", DIGEST) == digest
    assert round_trips(tap.take()) <= 5


def test_a_damaged_sandbox_is_refused_and_left_as_it_is(cluster):
    (node,) = cluster.start(1)
    digest = node.run("ann", "head -c 100K /dev/urandom > file; sha256sum file")
    assert node.stop() == 0
    (key,) = cluster.store.sizes(f"{cluster.prefix}/chunks/")
    chunk = cluster.store.request("GET", key).body
    cluster.store.request("PUT", key, chunk[:-9])
    (node,) = cluster.start(1)
    assert node.execute("ann", "touch other").status == 500
    assert any(key.split("/", 1)[1] in event["message"] for event in node.events())
    cluster.store.request("PUT", key, chunk)
    assert node.run("ann", "sha256sum *") == digest


def test_a_store_that_ignores_conditional_writes_is_refused(cluster, tap):
    tap.dropped = ("authorization", "if-match", "if-none-match")
    done = cluster.command("serve", "--port=0", "--store", cluster.url, tap=tap)
    assert done.returncode == 125 and "does not honour conditional writes" in done.stderr


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("serve --store=bucket/prefix", "is not of the form s3://BUCKET/PREFIX"),
        ("serve --store=s3://bucket/a//b", "is not of the form"),
        ("serve --store={url} --data-dir=data", "cannot be used with"),
        ("serve --cluster=127.0.0.1:0", "--store"),
        ("serve --store={url} --cluster=0.0.0.0:1", "cannot connect to 0.0.0.0"),
        ("serve --store={url} --cluster=127.0.0.1:0", "needs an API key"),
        ("serve --store={url} --cluster=127.0.0.1:0 --api-key=k --service-account={empty}", "ca.crt"),
        ("store collect {url}", "no server has used this bucket and prefix"),
        ("store import {empty} {url}", "no server has used it"),
    ],
)
def test_a_mistake_is_named(cluster, tmp_path, args, message):
    args = args.replace("serve", "serve --port=0").format(url=cluster.url, empty=tmp_path)
    done = cluster.command(*args.split())
    assert done.returncode == 125 and message in done.stderr, done.stderr


def test_a_data_folder_is_imported(cluster, tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "base").write_text("from the host\n")
    data, mount = tmp_path / "data", f"--mount={project}:/workspace/src/project:cow"
    show = "cd /; ls -A /; find workspace home/user ! -type d -printf '%p %y %m %n %s %T@ %l\\n' | sort; "
    show += (
        "find workspace home/user -type d -printf '%p %m\\n' | sort; grep -rs . workspace home/user | sort"
    )
    make = "echo a > a; ln a hard; ln -s /etc/passwd link; chmod 750 a; echo b > src/b; mkdir -m 700 empty; "
    make += "echo c > ~/.c; echo d >> src/project/base; echo e > $'odd \\xff name'"
    old = cluster.serve(f"--data-dir={data}", mount).wait_until_listening()
    before = {user: old.run(user, f"{make}; echo $$ > pid; {show}") for user in ["ann", "a/b", ""]}
    assert "another server is using it" in cluster.command("store", "import", data, cluster.url, mount).stderr
    assert old.stop() == 0

    unmounted = cluster.command("store", "import", data, cluster.url)
    assert unmounted.returncode == 125 and "/workspace/src/project" in unmounted.stderr
    done = cluster.command("store", "import", data, cluster.url, mount)
    assert done.returncode == 0 and "copied 3;" in done.stderr, done.stderr
    (node,) = cluster.start(1, mount)
    assert {user: node.run(user, show) for user in before} == before

    node.run("ann", "echo newer > a")
    assert "copied 0;" in cluster.command("store", "import", data, cluster.url, mount).stderr
    assert node.run("ann", "cat a") == "newer\n"
