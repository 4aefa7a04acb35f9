//! What `/etc/passwd` says of users.

use wentle_sys::process;

use crate::Text;
use crate::script::read_file;

const NAME: usize = 0;
const UID: usize = 2;
const HOME: usize = 5;

pub fn home_of(user: &[u8]) -> Option<Text> {
    look_up(NAME, user, HOME)
}

pub fn own_home() -> Option<Text> {
    own(HOME)
}

pub fn own_name() -> Option<Text> {
    own(NAME)
}

fn own(field: usize) -> Option<Text> {
    look_up(UID, process::credentials().uid.to_string().as_bytes(), field)
}

/// The field `wanted` of the first line whose field `key` is `value`.
fn look_up(key: usize, value: &[u8], wanted: usize) -> Option<Text> {
    let accounts = read_file(b"/etc/passwd", || true).ok()?;
    accounts.split(|&byte| byte == b'\n').find_map(|line| {
        let field = |index| line.split(|&byte| byte == b':').nth(index);
        field(wanted).filter(|_| field(key) == Some(value)).map(Text::new)
    })
}
