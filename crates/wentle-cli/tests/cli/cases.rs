//! The cases in `tests/cases`, whose expectations were recorded from bash and the GNU tools.

use crate::{WENTLE, ok, run, wentle};

#[test]
fn every_case_matches() {
    // Otherwise the first cases would spend their time limit waiting for the compiler.
    assert_eq!(run(&mut wentle(&["precompile"])), ok(""));
    let suite =
        wentle_cases::Suite::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/cases"), &[]).unwrap();
    let report = suite.run(WENTLE).unwrap();
    assert!(report.is_success(), "{report}");
    println!("{report}");
}
