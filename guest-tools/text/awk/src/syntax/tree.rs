//! The parsed program, with every variable and function resolved to a slot.

use crate::text::Text;
use crate::value::Value;

#[derive(Default)]
pub struct Program {
    pub begin: Block,
    pub begin_file: Block,
    /// Each rule is an `if` statement, or a bare action.
    pub rules: Block,
    pub end_file: Block,
    pub end: Block,
    /// Whether there is anything but `BEGIN` and functions.
    pub reads_input: bool,
    pub uses_process_info: bool,
    pub functions: Vec<Function>,
    /// The name of each global slot. The first are those of [`Special`].
    pub globals: Vec<String>,
    /// The text of each regular expression constant, and where it stands.
    pub regexes: Vec<(Text, Position)>,
    pub range_count: usize,
    /// What messages call each source.
    pub source_names: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Position {
    pub source: u32,
    pub line: u32,
}

pub struct Function {
    pub name: String,
    pub parameters: Vec<String>,
    /// Absent if the function is called but never defined.
    pub body: Option<Block>,
}

pub type Block = Vec<(Position, Statement)>;

pub enum Statement {
    Expression(Expr),
    Print(Vec<Expr>, Option<Box<Redirect>>),
    Printf(Vec<Expr>, Option<Box<Redirect>>),
    /// The `if` and each `else if`, then the `else`.
    If(Vec<(Expr, Block)>, Block),
    Loop(Box<Loop>),
    ForIn(Place, Place, Block),
    /// The subject, then each label (none for `default`) with the statements under it.
    Switch(Expr, Vec<(Option<Expr>, Block)>),
    Delete(Place),
    Return(Option<Expr>),
    Exit(Option<Expr>),
    Next,
    NextFile,
    Break,
    Continue,
}

/// `while`, `do` or `for`.
pub struct Loop {
    pub tests_first: bool,
    pub condition: Option<Expr>,
    pub step: Block,
    pub body: Block,
}

pub struct Redirect {
    pub mode: Mode,
    pub target: Expr,
}

/// How a stream is opened.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mode {
    Read,
    Write,
    Append,
    FromCommand,
    ToCommand,
    Coprocess,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Variable {
    Global(usize),
    Local(usize),
}

/// Something that can be assigned to.
pub enum Place {
    Variable(Variable),
    /// A global whose reading or changing involves the interpreter.
    Special(Special),
    Field(Box<Expr>),
    /// An array, and the parts of a subscript.
    Element(Box<Place>, Vec<Expr>),
    Table(Table),
    /// An element of one.
    Entry(Table, Vec<Expr>),
}

/// The arrays that show the program its own names.
#[derive(Clone, Copy, PartialEq)]
pub enum Table {
    Variables,
    Functions,
}

impl Table {
    pub fn name(self) -> &'static str {
        if self == Self::Variables { "SYMTAB" } else { "FUNCTAB" }
    }
}

pub enum Expr {
    Constant(Value),
    /// An index into [`Program::regexes`]. As a value, it tests the record.
    Regex(usize),
    Place(Place),
    Assign(Place, Box<Expr>),
    /// `x += y` and its kin, and `++x`.
    Update(Place, Arithmetic, Box<Expr>),
    /// `x++` or `x--`.
    Step(Place, f64),
    /// `x = x y z`, which can grow `x` in place.
    Append(Variable, Vec<Expr>),
    Arithmetic(Arithmetic, Box<[Expr; 2]>),
    Compare(Comparison, Box<[Expr; 2]>),
    Match(Box<[Expr; 2]>),
    Concatenate(Vec<Expr>),
    In(Vec<Expr>, Place),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Plus(Box<Expr>),
    Conditional(Box<[Expr; 3]>),
    /// The pattern `first, last`, and the slot that remembers whether it is open.
    Range(usize, Box<[Expr; 2]>),
    Call(usize, Vec<Expr>),
    /// `@name(...)`.
    IndirectCall(Variable, Vec<Expr>),
    Builtin(Builtin, Vec<Expr>),
    Getline(Option<Place>, Option<Box<Redirect>>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Comparison {
    Less,
    LessOrEqual,
    Equal,
    NotEqual,
    GreaterOrEqual,
    Greater,
}

/// Defines an enum whose variants have names in the language, and `ALL`, which pairs them.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident: $facts:ty { $($variant:ident = $value:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq)]
        pub enum $name { $($variant),* }

        impl $name {
            pub const ALL: &[($name, $facts)] = &[$((Self::$variant, $value)),*];
        }
    };
}

named! {
    /// The predefined variables, in the order of their slots.
    Special: &str {
        FieldCount = "NF",
        RecordNumber = "NR",
        FileRecordNumber = "FNR",
        FieldSeparator = "FS",
        FieldPattern = "FPAT",
        FieldWidths = "FIELDWIDTHS",
        RecordSeparator = "RS",
        RecordTerminator = "RT",
        OutputFieldSeparator = "OFS",
        OutputRecordSeparator = "ORS",
        ConversionFormat = "CONVFMT",
        OutputFormat = "OFMT",
        SubscriptSeparator = "SUBSEP",
        IgnoreCase = "IGNORECASE",
        MatchStart = "RSTART",
        MatchLength = "RLENGTH",
        FileName = "FILENAME",
        LastError = "ERRNO",
        ArgumentCount = "ARGC",
        ArgumentIndex = "ARGIND",
        Arguments = "ARGV",
        Environment = "ENVIRON",
        ProcessInfo = "PROCINFO",
        // These have no effect.
        BinaryMode = "BINMODE",
        Lint = "LINT",
        Precision = "PREC",
        RoundingMode = "ROUNDMODE",
        TextDomain = "TEXTDOMAIN",
    }
}

impl Special {
    /// Whether the interpreter must hear of an assignment.
    pub fn is_watched(self) -> bool {
        self as usize <= Self::IgnoreCase as usize
    }
}

named! {
    /// The built-in functions, with the least and the most arguments of each.
    Builtin: (&str, usize, usize) {
        And = ("and", 2, usize::MAX),
        Asort = ("asort", 1, 3),
        Asorti = ("asorti", 1, 3),
        Atan2 = ("atan2", 2, 2),
        Bindtextdomain = ("bindtextdomain", 1, 2),
        Close = ("close", 1, 2),
        Compl = ("compl", 1, 1),
        Cos = ("cos", 1, 1),
        Dcgettext = ("dcgettext", 1, 3),
        Dcngettext = ("dcngettext", 3, 5),
        Exp = ("exp", 1, 1),
        Fflush = ("fflush", 0, 1),
        Gensub = ("gensub", 3, 4),
        Gsub = ("gsub", 2, 3),
        Index = ("index", 2, 2),
        Int = ("int", 1, 1),
        Isarray = ("isarray", 1, 1),
        Length = ("length", 0, 1),
        Log = ("log", 1, 1),
        Lshift = ("lshift", 2, 2),
        Match = ("match", 2, 3),
        Mkbool = ("mkbool", 1, 1),
        Mktime = ("mktime", 1, 2),
        Or = ("or", 2, usize::MAX),
        Patsplit = ("patsplit", 2, 4),
        Rand = ("rand", 0, 0),
        Rshift = ("rshift", 2, 2),
        Sin = ("sin", 1, 1),
        Split = ("split", 2, 4),
        Sprintf = ("sprintf", 1, usize::MAX),
        Sqrt = ("sqrt", 1, 1),
        Srand = ("srand", 0, 1),
        Strftime = ("strftime", 0, 3),
        Strtonum = ("strtonum", 1, 1),
        Sub = ("sub", 2, 3),
        Substr = ("substr", 2, 3),
        System = ("system", 1, 1),
        Systime = ("systime", 0, 0),
        Tolower = ("tolower", 1, 1),
        Toupper = ("toupper", 1, 1),
        Typeof = ("typeof", 1, 1),
        Xor = ("xor", 2, usize::MAX),
    }
}

impl Builtin {
    pub fn named(name: &[u8]) -> Option<Self> {
        Self::ALL.iter().find(|(_, facts)| facts.0.as_bytes() == name).map(|(builtin, _)| *builtin)
    }

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1.0
    }

    /// Whether POSIX lacks it, so that a program may use its name for something else.
    pub fn is_extension(self) -> bool {
        const STANDARD: &str = "atan2 close cos exp fflush gsub index int length log match rand sin split sprintf sqrt \
            srand sub substr system tolower toupper";
        STANDARD.split(' ').all(|name| name != self.name())
    }

    /// Fails with a message unless the function takes `count` arguments.
    pub fn check_count(self, count: usize) -> Result<(), String> {
        let (name, least, most) = Self::ALL[self as usize].1;
        if (least..=most).contains(&count) {
            return Ok(());
        }
        Err(format!("{count} is invalid as number of arguments for {name}"))
    }
}
