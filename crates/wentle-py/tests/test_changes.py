"""Changes in a copy-on-write mount when the host has its own, and across a snapshot."""

import subprocess

import pytest
import wentle

LINES = "".join(f"{number}\n" for number in range(1, 21))


@pytest.fixture
def host(tmp_path):
    (tmp_path / "host").mkdir()
    for name in ("merged", "clash"):
        (tmp_path / "host" / name).write_text(LINES)
    return tmp_path / "host"


def test_a_patch_keeps_the_hosts_edits_and_hands_over_what_it_lacks(host, tmp_path):
    with wentle.Sandbox(mounts=[wentle.Mount(host, mode="cow")], hide=[".env"]) as sandbox:
        sandbox.run("sed -i 1s/.*/agent/ merged clash; echo mine > .env; truncate -s 2G sparse", check=True)
        (host / "merged").write_text(LINES + "owner\n")
        (host / "clash").write_text("owner\n")
        patch = sandbox.patch()
    subprocess.run(["git", "apply"], input=bytes(patch), cwd=host, check=True)
    assert (host / "merged").read_text() == LINES.replace("1", "agent", 1) + "owner\n"

    hidden, clash, sparse = sorted(patch.left_out, key=lambda it: it.change.path)
    assert (hidden.reason, bytes(hidden.contents), hidden.host_contents) == ("hidden", b"mine\n", None)
    assert (clash.reason, bytes(clash.host_contents)) == ("conflict", b"owner\n")
    assert bytes(clash.contents).decode() == LINES.replace("1", "agent", 1)
    assert patch.conflicts == [clash.change] and patch.omitted == [hidden.change]
    assert (sparse.reason, sparse.explanation) == ("unfit", '"/workspace/sparse" is too large for a patch')
    with pytest.raises(wentle.LimitError):
        bytes(sparse.contents)
    sparse.contents.save(tmp_path / "kept")
    assert (tmp_path / "kept").stat().st_size == 2 << 30


async def test_a_snapshot_keeps_a_views_changes_and_needs_its_mount(host, tmp_path):
    mounts, whole, views = [wentle.Mount(host, "/view", "cow")], tmp_path / "whole", tmp_path / "views"
    async with wentle.AsyncSandbox(mounts=mounts) as sandbox:
        await sandbox.run("touch own; rm /view/clash")
        await sandbox.snapshot(whole)
        await sandbox.snapshot_changes(views)
    assert wentle.Sandbox(mounts=mounts, restore=whole).run("ls; ls /view").stdout == "own\nmerged\n"
    assert wentle.Sandbox(mounts=mounts, restore=views).run("ls; ls /view").stdout == "merged\n"
    with pytest.raises(wentle.MissingMountError) as refusal:
        wentle.Sandbox(restore=whole)
    assert (refusal.value.filename, refusal.value.reason) == ("/view", "missing_mount")
    assert wentle.Sandbox(restore=whole, drop_unmounted_changes=True).run("ls").stdout == "own\n"
