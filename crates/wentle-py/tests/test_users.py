"""Root, and what can be read or changed of a running sandbox's grants."""

from pathlib import PurePosixPath

import pytest
import wentle


def test_a_sandbox_a_command_a_session_or_the_files_can_be_roots():
    with wentle.Sandbox(user="root") as sandbox:
        assert (sandbox.user, sandbox.run("whoami").stdout) == ("root", "root\n")
    with wentle.Sandbox(allow_sudo=True) as sandbox:
        assert sandbox.run(["whoami"], user="root").stdout == sandbox.run("sudo whoami").stdout == "root\n"
        with sandbox.session(user="root") as session:
            session.run("cd")
            assert session.current_dir() == PurePosixPath("/root")
        with pytest.raises(PermissionError):
            sandbox.files.write_text("/etc/motd", "hello")
        roots = sandbox.files.as_user("root")
        roots.write_text("/etc/motd", "hello")
        assert (roots.stat("/etc/motd").uid, roots.stat("/workspace").gid) == (0, 1000)
        with pytest.raises(ValueError, match="there is no user"):
            sandbox.run("true", user="ann")
    with pytest.raises(wentle.Error, match="closed"):
        roots.read_text("/etc/motd")


def test_the_network_can_change():
    script = "curl -sS https://b.test"
    with wentle.Sandbox() as sandbox:
        sandbox.set_network(wentle.Network(["a.test"]))
        assert "is not granted" in sandbox.run(script).stderr
        sandbox.set_network(None)
        assert "the network is off" in sandbox.run(script).stderr


def test_it_tells_its_limits():
    with wentle.Sandbox(memory=64 << 20, disk=1 << 20, max_processes=7) as sandbox:
        assert sandbox.limits() == wentle.Usage(processes=7, memory=64 << 20, disk=1 << 20)


def test_a_patch_names_what_was_generated(tmp_path):
    with wentle.Sandbox(mounts=[wentle.Mount(tmp_path, mode="cow")]) as sandbox:
        sandbox.run("mkdir cache; echo 'Signature: 8a477f597d28d172789f06886806bc55' > cache/CACHEDIR.TAG")
        assert [change.path.name for change in sandbox.patch().generated] == ["cache"]
