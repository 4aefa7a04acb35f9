//! `import` and `include`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::lexer::Token;
use super::tree::{Kind, Node};
use super::{CompileError, Meaning, Parsed, Parser};
use crate::inputs;
use crate::value::{Map, Value, path};

/// The value of a node that is made of constants only.
fn constant(node: &Node) -> Option<Value> {
    match &node.kind {
        Kind::Constant(value) => Some(value.clone()),
        Kind::Collect(items) if let Kind::Comma(items) = &items.kind => items.iter().map(constant).collect(),
        Kind::Collect(item) => Some(vec![constant(item)?].into()),
        Kind::Object(members) => {
            let member = |[key, value]: &[Node; 2]| Some((constant(key)?.to_text(), constant(value)?));
            members.iter().map(member).collect::<Option<Map>>().map(Value::from)
        }
        _ => None,
    }
}

fn home_library() -> Option<PathBuf> {
    env::var_os("HOME").map(|home| Path::new(&home).join(".jq"))
}

impl Parser<'_, '_, '_> {
    /// Includes `~/.jq`, if that is a file.
    pub(super) fn personal_library(&mut self) -> Parsed<()> {
        home_library().filter(|path| path.is_file()).map_or(Ok(()), |path| self.load(&path, ""))
    }

    /// Reads the directives at the start of a source, which lies in `folder`.
    pub(super) fn header(&mut self, folder: &Path) -> Parsed<()> {
        if self.eat("module") {
            self.metadata()?;
        }
        while let Token::Name(directive @ ("import" | "include")) = self.token {
            self.advance();
            let name = constant(&self.string(None)?).map(|name| name.to_text());
            let name = name.ok_or_else(|| CompileError("Import path must be constant".into()))?;
            let mut alias = None;
            if directive == "import" {
                self.expect("as")?;
                alias = Some(self.token);
                self.advance();
            }
            let search = path::index(&self.metadata()?, &"search".into()).unwrap_or_default();
            let find = |extension| self.find_module(&name, extension, folder, &search);
            match alias {
                None => self.load(&find("jq")?, "")?,
                Some(Token::Name(alias)) => self.load(&find("jq")?, &format!("{alias}::"))?,
                Some(Token::Variable(alias)) => {
                    let data = Meaning::Data(inputs::slurp_file(&find("json")?).map_err(CompileError)?);
                    self.scope.extend([(format!("{alias}::{alias}"), data.clone()), (alias.into(), data)]);
                }
                Some(_) => return Err(CompileError(format!("the import of {} needs a name", &*name))),
            }
        }
        Ok(())
    }

    /// Reads up to the end of a directive.
    fn metadata(&mut self) -> Parsed<Value> {
        let metadata = if self.at(";") { Some(Value::Null) } else { constant(&self.pipe()?) };
        self.expect(";")?;
        metadata.ok_or_else(|| CompileError("Module metadata must be constant".into()))
    }

    fn find_module(&self, name: &str, extension: &str, folder: &Path, search: &Value) -> Parsed<PathBuf> {
        let listed =
            search.as_array().unwrap_or(std::slice::from_ref(search)).iter().filter_map(Value::as_str);
        let folders = listed.map(|entry| folder.join(entry)).chain([folder.into(), PathBuf::new()]);
        let folders = folders.chain(self.unit.library_path.iter().cloned()).chain(home_library());
        let last = name.rsplit('/').next().unwrap_or(name);
        folders
            .flat_map(|folder| {
                [format!("{name}.{extension}"), format!("{name}/{last}.{extension}")]
                    .map(|file| folder.join(file))
            })
            .find(|path| path.is_file())
            .ok_or_else(|| CompileError(format!("module not found: {name}\n")))
    }

    /// Compiles a module, and brings its definitions into scope.
    fn load(&mut self, path: &Path, prefix: &str) -> Parsed<()> {
        let file = path.display().to_string();
        let source = fs::read_to_string(path)
            .map_err(|error| CompileError(format!("{file}: {}", command::error_text(&error))))?;
        let definitions = self.scoped(|parser| {
            let mut module = Parser::new(&source, &file, parser.unit);
            module.header(path.parent().unwrap_or(path))?;
            module.definitions()?;
            module.expect_end()?;
            Ok(module.scope)
        })?;
        self.scope
            .extend(definitions.into_iter().map(|(name, meaning)| (format!("{prefix}{name}"), meaning)));
        Ok(())
    }
}
