//! `soa-bench devices`

use std::io::{self, Write};

use serde_json::json;
use soa_core::{Backend, Device, DeviceInfo, Error};

use crate::failure::with_flags;
use crate::results::Kind;
use crate::show::Columns;

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// All devices, and the reason of each backend that has none.
pub(super) fn survey() -> (Vec<DeviceInfo>, Vec<(Backend, String)>) {
    let (mut devices, mut absent) = (Vec::new(), Vec::new());
    for &backend in Backend::ALL {
        match Device::list(backend) {
            Ok(found) => devices.extend(found),
            Err(Error::NoDevice { reason, .. }) => absent.push((backend, with_flags(&reason))),
            Err(other) => absent.push((backend, other.to_string())),
        }
    }
    (devices, absent)
}

pub(super) fn execute(flags: &Flags, out: &mut dyn Write) -> io::Result<()> {
    let (devices, absent) = survey();
    if flags.json {
        let devices = devices.iter().map(|info| {
            json!({
                "id": info.id,
                "backend": info.backend.to_string(),
                "kind": Kind::from(info.kind),
                "name": info.name,
                "detail": info.detail,
                "warp": info.warp,
            })
        });
        let absent = (absent.iter())
            .map(|(backend, reason)| json!({ "backend": backend.to_string(), "reason": reason }));
        let (devices, absent) = (Vec::from_iter(devices), Vec::from_iter(absent));
        return writeln!(out, "{:#}", json!({ "devices": devices, "absent": absent }));
    }

    let mut table = Columns::left(["device", "kind", "name", "detail"]);
    for info in devices {
        table.push([info.id, Kind::from(info.kind).to_string(), info.name, info.detail]);
    }
    for (backend, reason) in absent {
        table.push_remark(backend.to_string(), format!("absent: {reason}"));
    }
    write!(out, "{table}")
}
