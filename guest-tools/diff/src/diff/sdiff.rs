//! `sdiff`, which is `diff -y` with other letters for its options.

use std::ffi::OsString;

use command::{Args, Result};
use gnu_options::Options;

gnu_options::options! {
    enum Opt, "[OPTION]... FILE1 FILE2",
        "Show two files side by side.\n\nThe status is 0 if they are the same, 1 if not, and 2 on trouble.";
    Width "-w, --width=NUM" "the total width (130)";
    LeftColumn "-l, --left-column" "show common lines on the left only";
    NoCommon "-s, --suppress-common-lines" "do not show common lines";
    ExpandTabs "-t, --expand-tabs" "write tabs as spaces";
    TabSize "--tabsize=NUM" "the distance between tab stops (8)";
    IgnoreCase "-i, --ignore-case" "ignore case";
    IgnoreTabs "-E, --ignore-tab-expansion" "take tabs as the spaces that they stand for";
    IgnoreTrailing "-Z, --ignore-trailing-space" "ignore white space at the end of a line";
    IgnoreAmount "-b, --ignore-space-change" "ignore the amount of white space";
    IgnoreSpace "-W, --ignore-all-space" "ignore all white space";
    IgnoreBlankLines "-B, --ignore-blank-lines" "ignore changes whose lines are all blank";
    IgnoreMatching "-I, --ignore-matching-lines=RE" "ignore changes whose lines all match RE";
    StripReturns "--strip-trailing-cr" "drop carriage returns at the ends of lines";
    Text "-a, --text" "take binary files as text";
    Minimal "-d, --minimal" "find the fewest changed lines";
    NoEffect "-H, --speed-large-files" "";
}

/// Runs `sdiff`.
pub fn sdiff(args: Args) -> Result<u8> {
    command::set_failure_status(crate::TROUBLE);
    let (mut parser, mut for_diff) = (Opt::parser(args), vec![OsString::from("-y")]);
    while let Some(option) = parser.next_option()? {
        // The long names are the same.
        let long_name =
            Opt::SPEC.options[option as usize].0.split([' ', '=']).find(|name| name.starts_with("--"));
        for_diff.extend(long_name.map(OsString::from).into_iter().chain(parser.optional_value()));
    }
    super::main([for_diff, vec!["--".into()], parser.operands()].concat())
}
