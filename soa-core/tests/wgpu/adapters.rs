//! Listing and opening adapters.

use soa_core::{Backend, Device, DeviceKind, Error};

use crate::support::device;

#[test]
fn each_adapter_opens_by_its_id_and_hardware_comes_first() {
    let Some(best) = device() else { return };
    let adapters = Device::list(Backend::Wgpu).unwrap();
    assert_eq!(best.info(), &adapters[0]);
    assert!(adapters.is_sorted_by_key(|info| info.kind == DeviceKind::Software));
    for (index, info) in adapters.iter().enumerate() {
        assert_eq!(Device::open(&format!("wgpu:{index}")).unwrap().info(), info);
        assert!(!info.name.contains("llvmpipe") || info.kind == DeviceKind::Software);
    }
}

#[test]
fn an_absent_adapter_is_named_beside_those_that_are_there() {
    let Some(best) = device() else { return };
    let error = Device::open("wgpu:99").unwrap_err();
    assert!(matches!(error, Error::NoDevice { .. }));
    let message = error.to_string();
    assert!(message.contains("wgpu:99") && message.contains(&best.info().name), "{message}");
}

#[test]
fn auto_never_takes_a_software_adapter() {
    assert_ne!(Device::open("auto").unwrap().info().kind, DeviceKind::Software);
}

/// Drivers are found once in a process, so each of these tests runs itself in a new one.
#[cfg(target_os = "linux")]
mod in_a_new_process {
    use std::process::Command;

    use soa_core::Device;

    const CHILD: &str = "SOA_TEST_IS_CHILD";

    fn is_child() -> bool {
        std::env::var_os(CHILD).is_some()
    }

    /// The stderr of a successful run of this thread's test, in the environment that `set` makes.
    fn rerun(set: impl FnOnce(&mut Command) -> &mut Command) -> String {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--exact", std::thread::current().name().unwrap()]).env(CHILD, "1");
        let output = set(&mut command).output().unwrap();
        let stdout = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && stdout.contains("1 passed"), "{stdout}");
        String::from_utf8_lossy(&output.stderr).into_owned()
    }

    #[test]
    fn without_a_driver_the_error_says_what_to_install() {
        if is_child() {
            let message = Device::open("wgpu").unwrap_err().to_string();
            assert!(message.contains("mesa-vulkan-drivers"), "{message}");
        } else {
            let folder = tempfile::tempdir().unwrap();
            let absent = folder.path().join("absent.json");
            rerun(|child| child.env("VK_ICD_FILENAMES", &absent).env("VK_DRIVER_FILES", &absent));
        }
    }

    #[test]
    fn opening_without_a_display_prints_nothing() {
        if is_child() {
            Device::open("wgpu").unwrap();
        } else if crate::support::device().is_some() {
            assert_eq!(rerun(|child| child.env_remove("XDG_RUNTIME_DIR")), "");
        }
    }
}
