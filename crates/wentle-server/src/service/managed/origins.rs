//! What a managed sandbox's files come from: the image, a template that the operator has named, or a stored snapshot.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wentle::{Sandbox, SandboxBuilder};

use super::grants::Grants;
use super::lifecycle::ManagedSandbox;
use super::record::{decode, encode, new_id};
use crate::service::error::{Error, ErrorKind, Result, StartError};
use crate::service::state::Service;
use crate::service::storage::{Key, Kind};
use crate::settings::Settings;

/// The template that is the image alone, unless the operator has given the name to another.
const BASE: &str = "base";

pub struct Origins {
    pub(super) grants: Grants,
    /// Only ever forked.
    templates: BTreeMap<String, Sandbox>,
}

/// What is stored about a snapshot, apart from its files.
#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub id: String,
    /// Whether a request chose the id.
    pub is_named: bool,
    /// The sandbox that it was taken of.
    pub source: String,
}

impl Origins {
    pub fn new(builder: &SandboxBuilder, sample: &Sandbox, settings: &Settings) -> Result<Self, StartError> {
        let mut templates = BTreeMap::new();
        for (name, file) in &settings.templates {
            let key = snapshot_key(name).map_err(|error| StartError::Setting(error.message))?;
            templates.insert(key.id, builder.clone().restore(file).build()?);
        }
        Ok(Self { grants: Grants::of(sample), templates })
    }

    fn check_not_reserved(&self, key: &Key) -> Result<()> {
        match key.id == BASE || self.templates.contains_key(&key.id) {
            true => Err(Error::new(
                ErrorKind::PermissionDenied,
                format!("The template {} is the server's", key.id),
            )),
            false => Ok(()),
        }
    }
}

impl Service {
    /// What the operator allows a sandbox.
    pub fn grants(&self) -> &Grants {
        &self.origins.grants
    }

    /// A new copy of the files of a template or a snapshot.
    pub async fn files_of_template(&self, name: &str) -> Result<Sandbox> {
        let missing = || {
            Error::not_found(format!(
                "Template '{name}' not found: use {BASE}, a snapshot, or a name that the server has from --template"
            ))
        };
        let key = snapshot_key(name).map_err(|_| missing())?;
        if let Some(template) = self.origins.templates.get(&key.id) {
            return Ok(template.fork());
        }
        if key.id != BASE {
            return self.users.store.copy(&key).await?.ok_or_else(missing);
        }
        let builder = self.users.store.builder();
        tokio::task::spawn_blocking(|| builder.build())
            .await
            .map_err(Error::internal)?
            .map_err(Error::internal)
    }

    /// Puts the operator's templates in the object store, where the sandboxes made from them can share their chunks.
    pub(in crate::service) async fn share_templates(&self) {
        for (name, files) in &self.origins.templates {
            self.users.store.share(&Key { kind: Kind::Snapshot, id: name.clone() }, files).await;
        }
    }

    pub async fn has_template(&self, name: &str) -> Result<bool> {
        let Ok(key) = snapshot_key(name) else { return Ok(false) };
        Ok(self.origins.check_not_reserved(&key).is_err() || self.snapshot(&key.id).await?.is_some())
    }

    /// Stores a copy of a sandbox's files, in place of any snapshot that has this name.
    pub async fn take_snapshot(&self, source: &ManagedSandbox, name: Option<&str>) -> Result<Snapshot> {
        let key = snapshot_key(&name.map_or_else(|| new_id(Timestamp::now()), |name| Ok(name.into()))?)?;
        self.origins.check_not_reserved(&key)?;
        let snapshot =
            Snapshot { id: key.id.clone(), is_named: name.is_some(), source: source.record.id.clone() };
        let (files, origin) = (source.caller.sandbox().fork(), source.record.key());
        self.users.store.create(&key, encode(&snapshot)?, files, Some(&origin)).await?;
        Ok(snapshot)
    }

    pub async fn snapshot(&self, name: &str) -> Result<Option<Snapshot>> {
        let Ok(key) = snapshot_key(name) else { return Ok(None) };
        decode(&key, self.users.store.record(&key).await?)
    }

    pub async fn delete_snapshot(&self, name: &str) -> Result<()> {
        if !self.has_template(name).await? {
            return Err(Error::not_found(format!("Snapshot '{name}' not found")));
        }
        let key = snapshot_key(name)?;
        self.origins.check_not_reserved(&key)?;
        self.users.store.delete(&key).await
    }

    /// The ids of all sandboxes or all snapshots, in ascending order. Some may be gone by now.
    pub async fn ids(&self, kind: Kind) -> Result<Vec<String>> {
        self.users.store.list(kind).await
    }
}

/// Where a template's files are stored, unless it has none.
pub fn template_key(name: &str) -> Option<Key> {
    snapshot_key(name).ok().filter(|key| key.id != BASE)
}

fn snapshot_key(name: &str) -> Result<Key> {
    Key::new(Kind::Snapshot, &name.to_ascii_lowercase()).ok_or_else(|| {
        let most = Key::MAX_ID;
        Error::invalid(format!("'{name}' cannot name a template: use up to {most} letters, digits, - and _"))
    })
}
