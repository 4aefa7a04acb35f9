//! Absolute symbolic links in `rw` mounts and volumes.

use std::fs;

use wentle_abi::Errno;
use wentle_vfs::MountMode::ReadWrite;
use wentle_vfs::Vfs;

use crate::support::{ALL_MODES, Host, MIB, Paths};

fn target(vfs: &Vfs, path: &str) -> String {
    String::from_utf8(vfs.read_link(&vfs.node(path).unwrap()).unwrap()).unwrap()
}

/// Checks that `link` leads to `a/file`, in the sandbox and on the host.
fn assert_leads_to_file(host: &Host, vfs: &Vfs, link: &str) {
    assert_eq!(target(vfs, &format!("/work/{link}")), "/work/a/file");
    assert_eq!(vfs.read(&format!("/work/{link}")).unwrap(), "text");
    assert!(fs::read_link(host.path(link)).unwrap().is_relative());
    assert_eq!(host.path(link).canonicalize().unwrap(), host.path("a/file"));
}

#[test]
fn an_absolute_link_inside_the_mount_survives_every_move() {
    let host = Host::with(&[("a/file", "text"), ("b/c/d/old", "")]);
    let vfs = host.mounted(ReadWrite);
    vfs.ln_s("/work/a/file", "/work/link").unwrap();
    assert_leads_to_file(&host, &vfs, "link");
    for (from, to, link) in [
        ("link", "b/c/d/old", "b/c/d/old"),
        ("b/c/d/old", "b/c/d/link", "b/c/d/link"),
        ("b/c", "c", "c/d/link"),
        ("c", "a/c", "a/c/d/link"),
        ("a/c/d/link", "b/link", "b/link"),
    ] {
        vfs.mv(&format!("/work/{from}"), &format!("/work/{to}")).unwrap();
        assert_leads_to_file(&host, &vfs, link);
    }
    vfs.ln("/work/b/link", "/work/twin").unwrap();
    assert_leads_to_file(&host, &vfs, "twin");
    assert_eq!(host.tree("").len(), 7);
    for mode in ALL_MODES {
        assert_eq!(host.mounted(mode).read("/work/b/link").unwrap(), "text");
    }
}

#[test]
fn a_refused_move_leaves_the_links_as_they_were() {
    let host = Host::with(&[("a/file", "text"), ("b/c/other", ""), ("taken/other", "")]);
    let vfs = host.mounted(ReadWrite);
    vfs.ln_s("/work/a/file", "/work/b/c/link").unwrap();
    assert_eq!(vfs.mv("/work/b/c", "/work/taken"), Err(Errno::ENOTEMPTY));
    assert_leads_to_file(&host, &vfs, "b/c/link");
}

#[test]
fn an_absolute_link_may_be_spelled_in_any_way_that_stays_inside() {
    let host = Host::with(&[("a/file", "text"), ("a/b/other", "")]);
    let vfs = host.mounted(ReadWrite);
    for spelling in ["//work/a/file", "/./work/a/file", "/work/a/b/../file", "/work/a/../a/file"] {
        vfs.ln_s(spelling, "/work/a/b/link").unwrap();
        assert_leads_to_file(&host, &vfs, "a/b/link");
        vfs.rm("/work/a/b/link").unwrap();
    }
    vfs.ln_s("/work", "/work/a/top").unwrap();
    assert_eq!(target(&vfs, "/work/a/top"), "/work");
    for outward in ["/", "/tmp", "/workshop", "/work/..", "/work/a/../..", "/work/a/top/..", "/work/no/../a"]
    {
        assert_eq!(vfs.ln_s(outward, "/work/link"), Err(Errno::EPERM), "{outward}");
    }
}

#[test]
fn a_link_to_one_of_the_sandboxs_programs_leads_nowhere_on_the_host() {
    let host = Host::with(&[("a/b/other", "")]);
    let vfs = host.mounted(ReadWrite);
    for text in ["/usr/bin/tool", "/bin/tool"] {
        vfs.ln_s(text, "/work/a/b/link").unwrap();
        vfs.mv("/work/a/b/link", "/work/link").unwrap();
        assert_eq!(fs::read_link(host.path("link")).unwrap().to_str().unwrap(), format!("wentle:{text}"));
        for vfs in ALL_MODES.map(|mode| host.mounted(mode)) {
            assert_eq!(target(&vfs, "/work/link"), text);
            assert_eq!(vfs.read("/work/link").unwrap(), "version 1");
        }
    }
    for outward in ["/usr/../../..", "/usrs/x", "/etc/passwd", "wentle:/usr/../../.."] {
        assert_eq!(vfs.ln_s(outward, "/work/out"), Err(Errno::EPERM), "{outward}");
    }
}

#[test]
fn a_volume_takes_any_link() {
    let host = Host::with(&[("a/b/file", "")]);
    let vfs = host.as_volume(MIB);
    for text in ["/bin/tool", "../../../usr/bin/tool", "/work/a/../../bin/tool"] {
        vfs.ln_s(text, "/work/a/b/link").unwrap();
        assert_eq!(vfs.read("/work/a/b/link").unwrap(), "version 1");
        vfs.mv("/work/a/b", "/work/b").unwrap();
        vfs.ln("/work/b/link", "/work/twin").unwrap();
        vfs.mv("/work/twin", "/work/moved").unwrap();
        assert_eq!(target(&host.as_volume(MIB), "/work/moved"), text);
        vfs.rm("/work/b/link").unwrap();
        vfs.mv("/work/b", "/work/a/b").unwrap();
    }
    vfs.ln_s(host.path("../outside/secret").to_str().unwrap(), "/work/out").unwrap();
    assert_eq!(vfs.read("/work/out"), Err(Errno::ENOENT));
}
