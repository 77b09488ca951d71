//! Devices find the kernels that others have compiled. The cache's own rules have unit tests.

use std::path::PathBuf;
use std::{env, fs};

use soa_core::prelude::*;

use crate::fixtures::{hits, shift, upload, xs};
use crate::isolation::{either, isolated, open, set_variable};

fn entries() -> Vec<PathBuf> {
    let folder =
        PathBuf::from(env::var_os("SOA_CACHE_DIR").unwrap()).join(either("cuda-1", "hip-1"));
    folder.read_dir().unwrap().map(|file| file.unwrap().path()).collect()
}

fn shifts_on_a_new_device(math: Math) -> Result<(), soa_core::Error> {
    let device = open().with_math(math);
    let mut table = upload(&device, &hits(2));
    shift::launch(&device, &mut table, 0.5).map(|()| assert_eq!(xs(&table), [0.5, 1.5]))
}

#[test]
fn a_kernel_is_compiled_once_unless_its_entry_is_damaged() {
    isolated(&[], || {
        shifts_on_a_new_device(Math::Exact).unwrap();
        set_variable("SOA_STAND_IN_REFUSE", "shift_kernel");
        shifts_on_a_new_device(Math::Exact).unwrap();

        let [entry] = &entries()[..] else { panic!("{:?}", entries()) };
        fs::write(entry, &fs::read(entry).unwrap()[1..]).unwrap();
        assert!(shifts_on_a_new_device(Math::Exact).is_err());
        set_variable("SOA_STAND_IN_REFUSE", "nothing");
        shifts_on_a_new_device(Math::Exact).unwrap();
    });
}

#[test]
fn each_option_architecture_and_build_of_the_compiler_has_its_own_entry() {
    isolated(&[], || {
        let entries_after = |math| shifts_on_a_new_device(math).map(|()| entries().len()).unwrap();
        assert_eq!([Math::Exact, Math::Fast, Math::Exact].map(entries_after), [1, 2, 2]);
        set_variable("SOA_STAND_IN_ARCH", "80");
        set_variable("SOA_STAND_IN_GFX", "gfx90a:sramecc+:xnack+");
        assert_eq!(entries_after(Math::Exact), 3);
        // NVRTC still says that it is 12.4. hiprtc is known by its files, and by the options that it is to add.
        set_variable("SOA_STAND_IN_CXX", "g++ -DPATCHED");
        set_variable("HIPRTC_COMPILE_OPTIONS_APPEND", "-DPATCHED");
        assert_eq!(entries_after(Math::Exact), 4);
    });
}

#[test]
fn kernels_run_without_a_folder_to_keep_them_in() {
    isolated(&[("SOA_CACHE_DIR", "/proc/self/cache")], || {
        shifts_on_a_new_device(Math::Exact).unwrap()
    });
}
