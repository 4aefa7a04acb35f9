//! Builds output from bytes, which `write!` cannot do: paths and messages need not be UTF-8.

use std::io::Write;

/// Something that [`put!`](crate::put) can append.
pub trait Piece {
    /// Appends it.
    fn append_to(&self, out: &mut Vec<u8>);
}

impl Piece for [u8] {
    fn append_to(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self);
    }
}

impl Piece for str {
    fn append_to(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.as_bytes());
    }
}

impl Piece for u8 {
    fn append_to(&self, out: &mut Vec<u8>) {
        out.push(*self);
    }
}

impl Piece for usize {
    fn append_to(&self, out: &mut Vec<u8>) {
        format_args!("{self}").append_to(out);
    }
}

impl Piece for git_repo::ObjectId {
    fn append_to(&self, out: &mut Vec<u8>) {
        format_args!("{self}").append_to(out);
    }
}

impl Piece for git_repo::Mode {
    fn append_to(&self, out: &mut Vec<u8>) {
        format_args!("{self}").append_to(out);
    }
}

impl Piece for std::fmt::Arguments<'_> {
    fn append_to(&self, out: &mut Vec<u8>) {
        out.write_fmt(*self).expect("a vector takes any write");
    }
}

/// Appends bytes, strings, numbers, ids, modes and `format_args!` to a `&mut Vec<u8>`.
#[macro_export]
macro_rules! put {
    ($out:expr, $($piece:expr),+ $(,)?) => {{
        use $crate::Piece as _;
        let out: &mut Vec<u8> = $out;
        $($piece.append_to(out);)+
    }};
}
