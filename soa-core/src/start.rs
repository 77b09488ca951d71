//! Starting a program that is built with `cuda` on a machine that lacks the driver.

/// Lets a program that is built with the feature `cuda` start on Linux without the NVIDIA driver.
///
/// Otherwise the system's loader stops it before `main`. With this, the driver is loaded when it is
/// first needed, and without one [`Device::open`](crate::Device::open) gives an error for `cuda`,
/// and another device for `auto`.
///
/// It defines global symbols, so write it once, in the program and not in a library. A program that
/// calls further functions of the driver by itself still needs the driver to start. Without the
/// feature, it does nothing.
///
/// ```
/// soa_core::start_without_cuda_driver!();
///
/// fn main() -> Result<(), soa_core::Error> {
///     println!("{}", soa_core::Device::open("auto")?.info());
///     Ok(())
/// }
/// ```
#[macro_export]
macro_rules! start_without_cuda_driver {
    () => {
        #[cfg(target_os = "linux")]
        const _: () = {
            $crate::__forward_to_cuda!();
        };
    };
}

#[cfg(not(feature = "cuda"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __forward_to_cuda {
    () => {};
}
