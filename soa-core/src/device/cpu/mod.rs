//! The host's processor as a device.

use std::sync::Arc;

use super::DeviceInfo;
use super::backend::Driver;

pub(super) fn list() -> Result<Vec<DeviceInfo>, String> {
    Err("not written yet".into())
}

pub(super) fn open(_: usize) -> Result<Arc<dyn Driver>, String> {
    Err("not written yet".into())
}
