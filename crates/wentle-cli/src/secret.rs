//! `--secret-header`: a header that the host adds, whose value can stay out of the command line.

use anyhow::{Context, Result};

pub struct SecretHeader {
    pub origin: String,
    pub name: String,
    template: String,
}

impl SecretHeader {
    /// Not clap's job, since its errors quote the value.
    pub fn parse(text: &str) -> Result<Self> {
        let parts = text.split_once('=').and_then(|(origin, header)| Some((origin, header.split_once(':')?)));
        let parts = parts.filter(|(origin, _)| !origin.contains(' '));
        let (origin, (name, template)) = parts.context("expected 'ORIGIN=NAME: VALUE'")?;
        Ok(Self { origin: origin.into(), name: name.into(), template: template.trim().into() })
    }

    /// The value, with `$NAME` and `${NAME}` taken from `lookup`, and `$$` for a dollar.
    pub fn value(&self, lookup: impl Fn(&str) -> Option<String>) -> Result<String> {
        let (mut value, mut rest) = (String::new(), &*self.template);
        while let Some((text, after)) = rest.split_once('$') {
            value += text;
            if let Some(after) = after.strip_prefix('$') {
                (value, rest) = (value + "$", after);
                continue;
            }
            let name;
            (name, rest) = match after.strip_prefix('{') {
                Some(braced) => braced.split_once('}').context("a `${` is not closed")?,
                None => after.split_at(
                    after.find(|it: char| it != '_' && !it.is_alphanumeric()).unwrap_or(after.len()),
                ),
            };
            let found = lookup(name).filter(|found| !found.is_empty());
            value += &found.with_context(|| format!("${name} is not set; write $$ for a dollar sign"))?;
        }
        Ok(value + rest)
    }
}

#[cfg(test)]
mod tests {
    use super::SecretHeader;

    fn value(text: &str) -> Result<String, String> {
        let lookup = |name: &str| (name == "A_1").then(|| "x$y".to_owned());
        SecretHeader::parse(text).and_then(|header| header.value(lookup)).map_err(|error| error.to_string())
    }

    #[test]
    fn variables_are_expanded_once() {
        assert_eq!(value("https://a.test:8=K: Bearer $A_1-${A_1}z$$A_1=").unwrap(), "Bearer x$y-x$yz$A_1=");
    }

    #[test]
    fn a_missing_variable_is_an_error() {
        assert!(value("https://a.test=K: $B").unwrap_err().starts_with("$B is not set"));
    }
}
