//! A range of a text file's lines.

use std::fs::File;
use std::io::{self, Seek};
use std::path::PathBuf;

use command::{Output, Result};
use serde::Deserialize;

use crate::Refusal;
use crate::text::{Pieces, is_line_break};

/// Every line is counted, and a sparse file of any size costs nothing to make.
const MAX_SIZE: u64 = 1 << 30;

#[derive(Deserialize)]
pub struct Read {
    path: PathBuf,
    start_line: Option<u64>,
    end_line: Option<u64>,
}

impl Read {
    /// Reads the file twice, so that it is known to be text before any is printed, and is never held whole.
    pub fn run(self) -> Result<()> {
        let failed = Refusal::at(&self.path);
        let mut file = File::open(&self.path).map_err(&failed)?;
        let mut pieces = Pieces::new(&file);
        pieces.next().map_err(&failed)?;
        if file.metadata()?.len() > MAX_SIZE {
            return Err(Refusal::TooLarge.because("The file is over 1 GiB; read it with a command instead"));
        }
        pieces.check().map_err(&failed)?;
        file.rewind()?;

        let wanted = self.start_line.unwrap_or(1)..=self.end_line.unwrap_or(u64::MAX);
        let mut out = Output::stdout();
        out.put(format!(r#"{{"path":"{}","content":""#, escape(&self.path.to_string_lossy())?).as_bytes())?;
        let (mut pieces, mut lines, mut mid_line) = (Pieces::new(file), 0, false);
        while let Some(piece) = pieces.next().map_err(&failed)? {
            let mut chosen = String::new();
            for part in piece.split_inclusive(is_line_break) {
                lines += u64::from(!mid_line);
                mid_line = !part.ends_with(is_line_break);
                if wanted.contains(&lines) {
                    chosen.push_str(part);
                }
            }
            out.put(escape(&chosen)?.as_bytes())?;
        }
        out.put(format!(r#"","total_lines":{lines}}}"#).as_bytes())
    }
}

/// What goes between the quotes of a JSON string.
fn escape(text: &str) -> io::Result<String> {
    let quoted = serde_json::to_string(text)?;
    Ok(quoted[1..quoted.len() - 1].into())
}
