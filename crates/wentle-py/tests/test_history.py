"""Work that leaves a view as a git bundle, and history that is hidden, with the real git as the owner's."""

import subprocess
from pathlib import PurePosixPath

import pytest
import wentle

IDENTITY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "Ann"), ("EMAIL", "ann@example.com"))
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name, value in {**IDENTITY, "GIT_CONFIG_GLOBAL": "/dev/null"}.items():
        monkeypatch.setenv(name, value)
    folder = tmp_path / "the project"
    folder.mkdir()
    owner(folder, "git init -qb main; echo hunter2 > .env; echo one > a; git add -A; git commit -qm one")
    return folder


def owner(folder, script):
    return subprocess.check_output(["sh", "-ec", script], cwd=folder, text=True)


def take_in(bundle, file):
    file.write_bytes(bytes(bundle))
    owner("/", bundle.fetch_command(file))


def test_commits_and_stashes_come_out_as_a_bundle(project, tmp_path):
    with wentle.Sandbox(mounts=[wentle.Mount(project, mode="cow")], env=IDENTITY) as sandbox:
        assert sandbox.bundles() == wentle.Bundles(bundles=[], failures=[])
        sandbox.run("echo two >> a && git commit -qam two && echo three >> a && git stash -q", check=True)
        (bundle,) = sandbox.bundles().bundles
        assert (bundle.path, bundle.host_path) == (PurePosixPath("/workspace"), project)
        branch, stash = (name.replace("refs", bundle.namespace, 1) for name in bundle.refs)
        take_in(bundle, tmp_path / "work.bundle")
        assert owner(project, "cat a") == "one\n"
        assert (
            owner(project, f"git merge -q {branch}; git stash apply -q {stash}; cat a") == "one\ntwo\nthree\n"
        )
        assert sandbox.bundles().bundles == []


async def test_a_new_repository_comes_out_and_a_damaged_one_is_named(project, tmp_path):
    script = """
        for name in new damaged; do git init -qb main $name; git -C $name commit -qm $name --allow-empty; done
        rm -rf damaged/.git/objects/??
    """
    async with wentle.AsyncSandbox(mounts=[wentle.Mount(project, mode="cow")], env=IDENTITY) as sandbox:
        await sandbox.run(script, check=True)
        found = await sandbox.bundles()
    (bundle,), (failure,) = found.bundles, found.failures
    take_in(bundle, tmp_path / "new.bundle")
    assert owner(project / "new", "git log --all --format=%s") == "new\n"
    assert (failure.path.name, failure.host_path) == ("damaged", project / "damaged")
    assert failure.reason.startswith("bad object")


def test_a_tracked_secret_hides_the_history_unless_it_is_shown(project):
    grants = {"mounts": [wentle.Mount(project)], "hide": [".env"]}
    with wentle.Sandbox(**grants) as sandbox:
        assert sandbox.run("git show HEAD:.env; ls -A").stdout == "a\n"
        (history,) = sandbox.hidden_histories()
        assert (history.path, history.host_path) == (PurePosixPath("/workspace/.git"), project / ".git")
        assert history.hidden_file == PurePosixPath(".env") and ".env" in history.explanation
    with wentle.Sandbox(**grants, show_history=True) as sandbox:
        assert sandbox.run("git show HEAD:.env").stdout == "hunter2\n"
        assert sandbox.hidden_histories() == []
