//! Root and `sudo`. The file system's own tests have the rules for permissions and owners.

use wentle::{MountMode, Sandbox, User};

use crate::{builder, sandbox, stdout};

const WHO: &str =
    r#"echo $(id) $(whoami) $EUID $USER $HOME; p='\u\$'; echo "${p@P}"; grep ^Uid /proc/self/status"#;
const ROOT: &str = "uid=0(root) gid=0(root) groups=0(root) root 0 root /root\nroot#\nUid:\t0\t0\t0\t0\n";

fn with_sudo() -> Sandbox {
    builder().allow_sudo(true).build().unwrap()
}

async fn failure(sandbox: &Sandbox, script: &str) -> (Option<i32>, String) {
    let output = sandbox.run(script).await.unwrap();
    (output.status.code(), output.stderr_text().into())
}

#[tokio::test]
async fn every_way_to_be_root_agrees() {
    assert_eq!(stdout(&builder().user(User::Root).build().unwrap(), WHO).await, ROOT);
    let sandbox = with_sudo();
    assert_eq!(sandbox.script(WHO).user(User::Root).output().await.unwrap().stdout_text(), ROOT);
    assert_eq!(sandbox.session_as(User::Root).await.unwrap().run(WHO).await.unwrap().stdout_text(), ROOT);
    assert_eq!(sandbox.command("sudo").args(["bash", "-c", WHO]).output().await.unwrap().stdout_text(), ROOT);
    assert!(stdout(&sandbox, WHO).await.contains("user 1000 user /home/user\nuser$\n"));
}

#[tokio::test]
async fn sudo_takes_the_usual_flags() {
    let script = r#"export A=1; sudo -n true && sudo -v && sudo -k
        sudo printenv A SUDO_USER; sudo -E printenv A HOME; sudo -EH B=2 printenv B HOME; sudo --preserve-env=A printenv A
        sudo -i pwd; sudo -s echo 'a  b' '$USER'; sudo -D /tmp pwd; sudo -u root -- sudo -u '#1000' id -un; sudo -g root id
        echo text | sudo -S tee /etc/new; sudo su - user -c 'whoami; pwd'; timeout 0.1 sudo sleep 100; echo $?"#;
    let expected = "user\n1\n/home/user\n2\n/root\n1\n/root\na  b root\n/tmp\nuser\nuid=1000(user) gid=0(root) groups=0(root)\n\
        text\nuser\n/home/user\n124\n";
    assert_eq!(stdout(&with_sudo(), script).await, expected);
}

#[tokio::test]
async fn without_leave_nobody_becomes_root_or_disturbs_it() {
    let sandbox = sandbox();
    for script in ["sudo touch /made", "sudo -n true", "su -c 'touch /made'"] {
        let (code, error) = failure(&sandbox, script).await;
        assert!(code == Some(1) && error.contains("--allow-sudo") && error.lines().count() == 1, "{error}");
    }
    assert!(sandbox.files().metadata("/made").await.is_err());
    let roots = sandbox.command("sleep").arg("100").user(User::Root).spawn().unwrap();
    let pid = roots.id();
    let (_, errors) = failure(&sandbox, &format!("kill {pid}; cat /proc/{pid}/environ")).await;
    assert!(errors.contains("Operation not permitted") && errors.contains("Permission denied"), "{errors}");
    assert_eq!(stdout(&sandbox, "ps -u root -o user=,comm= | tr -s ' '").await, "root sleep\n");
}

#[tokio::test]
async fn the_tools_keep_owners_in_memory_and_in_mounts() {
    let script = "mkdir d; echo a > d/f; ln -s f d/l; chown -hR 33:user d; sed -i s/a/b/ d/f; tar cf t d; cp -a d c; rm -r d
        tar xf t; mkdir o; tar xf t -C o --no-same-owner; stat -c %u:%G . t d d/f d/l c/f o/d/f | xargs";
    for mode in [None, Some(MountMode::ReadWrite), Some(MountMode::CopyOnWrite)] {
        let (host, root) = (tempfile::tempdir().unwrap(), builder().user(User::Root));
        let sandbox = mode
            .iter()
            .fold(root, |root, mode| root.mount(host.path(), "/workspace", *mode))
            .build()
            .unwrap();
        assert_eq!(stdout(&sandbox, script).await, "0:root 0:root 33:user 33:user 33:user 33:user 0:root\n");
    }
}

#[tokio::test]
async fn root_cannot_lift_a_limit_or_replace_the_callers_shell() {
    let sandbox = builder().user(User::Root).max_descriptors(64).build().unwrap();
    assert!(failure(&sandbox, "ulimit -n 65").await.1.contains("Operation not permitted"));
    assert!(failure(&sandbox, "mkdir /proc/new").await.1.contains("Operation not permitted"));
    stdout(&sandbox, "rm -r /usr/bin").await;
    assert_eq!(sandbox.session().await.unwrap().run("echo here").await.unwrap().stdout_text(), "here\n");
}

#[tokio::test]
async fn what_cannot_be_installed_says_what_can() {
    let sandbox = with_sudo();
    for (script, advice) in [
        ("apt-get install -y jq", "pip installs"),
        ("sudo apt update", "pip installs"),
        ("env conda install numpy", "python3 -m venv"),
        ("gcc-12 main.c", "--command"),
    ] {
        let (code, error) = failure(&sandbox, script).await;
        assert!(code != Some(0) && error.contains(advice) && error.lines().count() == 1, "{error}");
    }
    assert_eq!(stdout(&sandbox, "command -v gcc apt-get || echo none").await, "none\n");
}

#[cfg(feature = "python")]
#[tokio::test]
async fn python_is_root_and_can_give_that_up() {
    let program = "import os, pwd, subprocess
print(pwd.getpwuid(os.getuid()).pw_name, flush=True)
subprocess.run(['whoami'], user='user', group='user')
os.setgroups([]); os.setgid(1000); os.setuid(1000)
try: os.setuid(0)
except PermissionError: print(os.geteuid(), os.getegid())";
    let output = with_sudo().command("sudo").args(["python3", "-c", program]).output().await.unwrap();
    assert_eq!(output.stdout_text(), "root\nuser\n1000 1000\n", "{}", output.stderr_text());
}
