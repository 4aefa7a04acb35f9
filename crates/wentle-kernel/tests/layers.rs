//! The modules import one another in one direction only: that of the table in `lib.rs`.

use std::fs;
use std::path::{Path, PathBuf};

fn files_at(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files_at(entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

#[test]
fn a_module_uses_only_those_below_it() {
    let source = Path::new("src");
    let root = fs::read_to_string(source.join("lib.rs")).unwrap();
    let rows = root.lines().filter(|line| line.starts_with("//! |"));
    let order: Vec<_> = rows.flat_map(|row| row.split('`').skip(1).step_by(2)).collect();
    let declared = root.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'));
    for module in declared {
        let rank =
            order.iter().position(|it| *it == module).unwrap_or_else(|| panic!("{module} has no layer"));
        for file in files_at(source.join(module)) {
            let text = fs::read_to_string(&file).unwrap();
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            for path in code.flat_map(|line| line.split("crate::").skip(1)) {
                let heads = path.strip_prefix('{').map_or(vec![path], |list| list.split(", ").collect());
                for head in heads.iter().filter_map(|it| it.split(|c: char| !c.is_alphabetic()).next()) {
                    let is_below = order[rank..].contains(&head) || ["Fd", "Pid", "Result"].contains(&head);
                    assert!(is_below, "{} uses {head}", file.display());
                }
            }
        }
    }
}
