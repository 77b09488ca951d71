//! What all processes of a campaign, and all attempts at it, must agree on.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use soa_core::raw::host::visible_path;

use crate::failure::Failure;
use crate::results::{Campaign, check_version};

const FORMAT_VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Plan {
    format_version: u64,
    pub(super) campaign: Campaign,
    /// Each setting by name, as text. One that is empty is left out.
    settings: BTreeMap<String, String>,
}

impl Plan {
    /// `shards` has the number of jobs in each.
    pub(crate) fn new(settings: &[(&str, String)], shards: Vec<usize>) -> Self {
        let count = [("shards", shards.len().to_string())];
        let settings = settings.iter().chain(&count).filter(|(_, value)| !value.is_empty());
        let settings =
            BTreeMap::from_iter(settings.map(|(name, value)| (name.to_string(), value.clone())));
        // Shards that never meet must arrive at one name. A lone process has a name of its own.
        let salt =
            if shards.len() == 1 { format!("{:?}", SystemTime::now()) } else { String::new() };
        let parts = settings.iter().flat_map(|(name, value)| [name, value]).chain([&salt]);
        let id = checksum(parts.map(String::as_bytes))[..8].to_owned();
        Self { format_version: FORMAT_VERSION, campaign: Campaign { id, shards }, settings }
    }

    pub(super) fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("all keys are strings") + "\n"
    }

    pub(super) fn from_json(text: &str, path: &Path) -> Result<Self, Failure> {
        check_version(text, path, FORMAT_VERSION)?;
        let plan = serde_json::from_str::<Self>(text).ok();
        // The name becomes that of a folder.
        let is_sound = |plan: &Self| {
            plan.campaign.id.len() == 8 && plan.campaign.id.bytes().all(|b| b.is_ascii_hexdigit())
        };
        plan.filter(is_sound)
            .ok_or_else(|| Failure::Usage(format!("{} is damaged", visible_path(path))))
    }

    /// A line for each setting that is not as in `earlier`.
    pub(super) fn changes_from(&self, earlier: &Self) -> Vec<String> {
        let names = BTreeSet::from_iter(self.settings.keys().chain(earlier.settings.keys()));
        let changes = names.into_iter().filter_map(|name| {
            let [old, new] = [earlier, self]
                .map(|plan| plan.settings.get(name).map_or("not given", |value| value));
            (old != new).then(|| format!("{name}: {old} there, and {new} now"))
        });
        changes.collect()
    }
}

/// SHA-256, in hexadecimal. Each part counts with its length, so that no two lists run together alike.
pub(crate) fn checksum<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
