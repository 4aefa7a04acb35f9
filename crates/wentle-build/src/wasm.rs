//! The commands that a linked module offers, and the imports that it may ask for.

use wasmparser::{Import, Parser, Payload, TypeRef};
use wentle_abi::{COMMANDS_SECTION, IMPORT_MODULE};

const CUSTOM_SECTION: u8 = 0;

type Parsed<T> = Result<T, Box<dyn std::error::Error>>;

/// Returns a module's commands, or says why the kernel could not run it as one of ours.
pub fn commands(module: &[u8]) -> Parsed<Vec<String>> {
    let mut commands = Vec::new();
    for payload in Parser::new(0).parse_all(module) {
        match payload? {
            Payload::ImportSection(imports) => imports.into_imports().try_for_each(|it| check_import(it?))?,
            Payload::CustomSection(section) if section.name() == COMMANDS_SECTION => {
                commands.extend(String::from_utf8_lossy(section.data()).lines().map(String::from));
            }
            _ => {}
        }
    }
    Ok(commands)
}

fn check_import(Import { module, name, ty }: Import) -> Parsed<()> {
    match (module, ty) {
        _ if name == "fd_prestat_get" => {
            Err("it imports `fd_prestat_get`, which marks a module as foreign".into())
        }
        ("wasi_snapshot_preview1" | IMPORT_MODULE, TypeRef::Func(_)) => Ok(()),
        (_, TypeRef::Memory(memory)) if memory.shared => Ok(()),
        // The linker turns an undefined symbol into an import from `env`.
        _ => Err(format!("it uses `{name}`, which neither libc nor the kernel defines").into()),
    }
}

/// Appends the section that lists a module's commands, one per line.
pub fn add_commands(module: &mut Vec<u8>, commands: &[u8]) {
    let contents = [&[COMMANDS_SECTION.len() as u8], COMMANDS_SECTION.as_bytes(), commands].concat();
    // LEB128 may be padded to five bytes.
    let len = [0, 7, 14, 21].map(|shift| (contents.len() >> shift) as u8 | 0x80);
    module.extend([&[CUSTOM_SECTION], &len[..], &[0], &contents].concat());
}

#[cfg(test)]
mod tests {
    fn module(fields: &str) -> Vec<u8> {
        wat::parse_str(format!("(module {fields})")).unwrap()
    }

    fn commands(fields: &str) -> Result<Vec<String>, String> {
        super::commands(&module(fields)).map_err(|error| error.to_string())
    }

    #[test]
    fn commands_come_from_their_section_alone() {
        let fields = r#"(import "wentle" "sys_getpid" (func)) (@custom "x" "no\n") (@custom "wentle.commands" "a\n[\n")"#;
        assert_eq!(commands(fields).unwrap(), ["a", "["]);
    }

    #[test]
    fn imports_that_the_kernel_would_not_serve_are_named() {
        assert!(commands(r#"(import "env" "getpwuid" (func))"#).unwrap_err().contains("`getpwuid`"));
        let preopens = r#"(import "wasi_snapshot_preview1" "fd_prestat_get" (func))"#;
        assert!(commands(preopens).unwrap_err().contains("foreign"));
    }

    #[test]
    fn added_commands_are_found() {
        let (mut module, name) = (module(""), "a".repeat(200));
        super::add_commands(&mut module, format!("{name}\nb\n").as_bytes());
        assert_eq!(super::commands(&module).unwrap(), [&name, "b"]);
    }
}
