//! The peers as `-C target-cpu=native` makes them, in this process, so that they can take turns.

use std::process::Command;

use soa_peers::Peers;

/// Builds this package's library again, and loads it for good.
pub fn peers() -> Peers {
    let built = Command::new(env!("CARGO"))
        .args(["rustc", "--quiet", "--release", "--package=soa-peers", "--lib"])
        .args((!cfg!(feature = "wgpu")).then_some("--no-default-features"))
        .args(["--crate-type=cdylib", "--", "-Ctarget-cpu=native"])
        .status();
    assert!(built.expect("cargo runs").success(), "the peers do not build with native flags");
    let program = std::env::current_exe().expect("this program has a path");
    let folder = program.ancestors().nth(2).expect("a benchmark is in `deps`");
    // SAFETY: one compiler made both from one source, so they agree on all types, and both use the
    // system's allocator. No vector, whose passing depends on the flags, crosses between them.
    unsafe {
        let library =
            libloading::Library::new(folder.join(libloading::library_filename("soa_peers")));
        let library = Box::leak(Box::new(library.expect("the library that was just built")));
        *library.get::<Peers>("peers").expect("it exports `peers`")
    }
}
