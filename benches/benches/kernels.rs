//! Every built-in kernel in each layout on each backend, under criterion.

soa_core::start_without_cuda_driver!();
soa_bench::criterion_main!(soa_kernels::workloads());
