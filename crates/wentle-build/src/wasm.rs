//! Reads what a linked module offers, and checks what it asks for.

use wentle_abi::{COMMANDS_SECTION, IMPORT_MODULE};

const CUSTOM_SECTION: u8 = 0;
const IMPORT_SECTION: u8 = 2;
const FUNCTION_IMPORT: u8 = 0;

type Parsed<T> = Result<T, String>;

/// Returns a module's commands, or says why the kernel could not run it as one of ours.
pub fn commands(module: &[u8]) -> Parsed<Vec<String>> {
    let mut reader = Reader(module.strip_prefix(b"\0asm\x01\0\0\0").ok_or("it is not a Wasm module")?);
    let mut commands = Vec::new();
    while !reader.0.is_empty() {
        let (id, mut section) = (reader.byte()?, Reader(reader.bytes()?));
        if id == IMPORT_SECTION {
            check_imports(section)?;
        } else if id == CUSTOM_SECTION && section.bytes()? == COMMANDS_SECTION.as_bytes() {
            commands.extend(String::from_utf8_lossy(section.0).lines().map(String::from));
        }
    }
    Ok(commands)
}

fn check_imports(mut section: Reader) -> Parsed<()> {
    for _ in 0..section.number()? {
        let module = String::from_utf8_lossy(section.bytes()?);
        let name = String::from_utf8_lossy(section.bytes()?);
        // The linker turns an undefined symbol into an import from `env`.
        if section.byte()? != FUNCTION_IMPORT || !matches!(&*module, "wasi_snapshot_preview1" | IMPORT_MODULE)
        {
            return Err(format!("it uses `{name}`, which neither libc nor the kernel defines"));
        }
        if name == "fd_prestat_get" {
            return Err("it imports `fd_prestat_get`, which marks a module as foreign".into());
        }
        section.number()?;
    }
    Ok(())
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, len: usize) -> Parsed<&'a [u8]> {
        Ok(self.0.split_off(..len).ok_or("it is cut short")?)
    }

    fn byte(&mut self) -> Parsed<u8> {
        Ok(self.take(1)?[0])
    }

    /// An unsigned LEB128 number.
    fn number(&mut self) -> Parsed<usize> {
        let mut number = 0;
        for shift in (0..32).step_by(7) {
            let byte = self.byte()?;
            number |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err("a number in it is too long".into())
    }

    /// A length, and that many bytes.
    fn bytes(&mut self) -> Parsed<&'a [u8]> {
        let len = self.number()?;
        self.take(len)
    }
}

#[cfg(test)]
mod tests {
    fn commands(fields: &str) -> Result<Vec<String>, String> {
        super::commands(&wat::parse_str(format!("(module {fields})")).unwrap())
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
}
