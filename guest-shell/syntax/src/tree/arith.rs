//! Arithmetic expressions.

use super::{Bytes, Parts, Reference};
use crate::Symbol;

/// Arithmetic as written in a script: in `$(( ))`, `(( ))`, a subscript or a slice.
#[derive(Debug)]
pub struct Arith {
    /// The text, for `set -x` and diagnostics.
    pub text: Bytes,
    /// How to evaluate it.
    pub form: ArithForm,
}

/// How to evaluate an [`Arith`]. Expansions inside a subscript, as in `n[$key]++`, do not count as
/// expansions here: they stay in the [`super::Subscript`], and so happen exactly once.
/// (The exception is an expression that also assigns what it expands.)
#[derive(Debug)]
pub enum ArithForm {
    /// Nothing to expand. Offsets in the tree refer to [`Arith::text`].
    Parsed(Expr),
    /// Expand the parts as between double quotes, and give the result to [`crate::parse_arith`].
    Expanded {
        /// [`super::WordPart::Quoted`] text and expansions, never [`super::WordPart::DoubleQuoted`].
        parts: Parts,
        /// A shortcut for `$a + ${#b}`, present if each expansion stands where a number could. If every one
        /// yields a decimal integer without leading zeros, evaluate this instead of parsing: the value of
        /// the n-th part that is not `Quoted` is [`Expr::Hole`] n. There are at most [`MAX_HOLES`].
        template: Option<Expr>,
    },
}

/// The most holes that a template has.
pub const MAX_HOLES: usize = 8;

/// An arithmetic expression. Its depth is bounded by [`crate::MAX_NESTING`].
#[derive(Debug)]
pub enum Expr {
    /// A constant. An empty expression is 0.
    Number(i64),
    /// A variable or an element.
    Load(Place),
    /// The value of an expansion; see [`ArithForm::Expanded`].
    Hole(u8),
    /// `-a`, `!a`, `~a`.
    Unary(UnaryOp, Box<Expr>),
    /// The first operand, then steps to apply from left to right: `a * b + c` is `a`, `* b`, `+ c`.
    Binary(Box<Expr>, Box<[Step]>),
    /// `a ? b : c`.
    Conditional(Box<[Expr; 3]>),
    /// `a = b`, `a += b`.
    Assign(Box<Assign>),
    /// `++a`, `a--`.
    Increment {
        /// What changes.
        place: Place,
        /// 1 or -1.
        by: i8,
        /// Whether the result is the old value.
        postfix: bool,
    },
    /// A syntax error. Bash evaluates as it parses, so it takes effect only when evaluation gets here.
    Error(ArithError),
}

/// Something in an expression that can be read and assigned.
#[derive(Debug)]
pub enum Place {
    /// `name`.
    Variable(Symbol),
    /// `name[subscript]`; the subscript is always present.
    Element(Box<Reference>),
}

/// An operator and its right operand.
#[derive(Debug)]
pub struct Step {
    /// The operator.
    pub op: BinaryOp,
    /// Where the "error token" starts, should the operation fail.
    pub offset: u32,
    /// The right operand.
    pub operand: Expr,
}

/// An assignment in an expression.
#[derive(Debug)]
pub struct Assign {
    /// What is assigned.
    pub place: Place,
    /// The operator before the `=`, if any.
    pub op: Option<BinaryOp>,
    /// Where the "error token" starts, should the operation fail.
    pub offset: u32,
    /// The right side.
    pub value: Expr,
}

/// A prefix operator. Unary `+` leaves no node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    /// `-`.
    Negate,
    /// `!`.
    Not,
    /// `~`.
    Complement,
}

/// An infix operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    /// `,`.
    Comma,
    /// `||`; the operand is evaluated only if needed.
    Or,
    /// `&&`; the operand is evaluated only if needed.
    And,
    /// `|`.
    BitOr,
    /// `^`.
    BitXor,
    /// `&`.
    BitAnd,
    /// `==`.
    Eq,
    /// `!=`.
    Ne,
    /// `<`.
    Lt,
    /// `<=`.
    Le,
    /// `>`.
    Gt,
    /// `>=`.
    Ge,
    /// `<<`.
    Shl,
    /// `>>`.
    Shr,
    /// `+`.
    Add,
    /// `-`.
    Sub,
    /// `*`.
    Mul,
    /// `/`.
    Div,
    /// `%`.
    Rem,
    /// `**`.
    Pow,
}

/// A fault in an expression, found by the parser or (like "division by 0") by the evaluator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArithError {
    /// Bash's wording, such as "syntax error: operand expected".
    pub message: &'static str,
    /// Where the "error token" starts in the expression's text.
    pub offset: u32,
}

impl ArithError {
    /// The diagnostic for the expression `text`: `1/0: division by 0 (error token is "0")`.
    pub fn describe(&self, text: &[u8]) -> Vec<u8> {
        let start = text.len().min(self.offset as usize);
        let end = crate::arith::malformed_number_end(self.message, text, start).unwrap_or(text.len());
        let (text, token) = (&text[..end], &text[start..end]);
        [text.trim_ascii_start(), b": ", self.message.as_bytes(), b" (error token is \"", token, b"\")"]
            .concat()
    }
}
