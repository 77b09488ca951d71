//! Where files are kept for the user.

use std::path::PathBuf;

use etcetera::BaseStrategy;

/// For what can be made again: `SOA_CACHE_DIR`, or else a folder in the user's cache.
pub(crate) fn cache() -> Option<PathBuf> {
    let usual = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("soa-core"));
    variable("SOA_CACHE_DIR").or_else(usual)
}

/// `SOA_TUNING_DIR`, or else a folder in the user's data.
pub(crate) fn tuning() -> Option<PathBuf> {
    let data = || Some(etcetera::choose_base_strategy().ok()?.data_dir());
    variable("SOA_TUNING_DIR").or_else(|| Some(data()?.join("soa-core").join("tuning")))
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
