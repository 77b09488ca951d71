//! What hiprtc says that a kernel uses.

/// What a kernel takes of an AMD GPU, by the compiler's own account.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// VGPRs, for each thread.
    pub vector_registers: u32,
    /// AGPRs, for each thread. Where a GPU has them, they take what the VGPRs have no room for.
    pub accumulation_registers: u32,
    /// SGPRs, for each wave.
    pub scalar_registers: u32,
    /// The vector registers that did not fit.
    pub spilled_registers: u32,
    /// For each thread. Spills are there, and arrays that are indexed at run time.
    pub scratch_bytes: u32,
    /// LDS, for each block.
    pub shared_bytes: u32,
    /// The occupancy: how many of its waves a SIMD unit holds.
    pub waves_per_simd: u32,
}

impl Usage {
    /// That of the first kernel in a verbose `log`.
    pub(super) fn read(log: &str) -> Option<Self> {
        let number = |name: &str| {
            log.lines().find_map(|line| {
                let remark = line.split_once("remark:")?.1.trim_start();
                let value = remark.strip_prefix(name)?.strip_prefix(':')?;
                value.split_whitespace().next()?.parse().ok()
            })
        };
        Some(Self {
            vector_registers: number("VGPRs")?,
            accumulation_registers: number("AGPRs").unwrap_or(0),
            // Newer releases have the second name.
            scalar_registers: number("SGPRs").or_else(|| number("TotalSGPRs"))?,
            spilled_registers: number("VGPRs Spill")?,
            scratch_bytes: number("ScratchSize [bytes/lane]")?,
            shared_bytes: number("LDS Size [bytes/block]")?,
            waves_per_simd: number("Occupancy [waves/SIMD]")?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Usage;

    #[test]
    fn the_remarks_of_old_and_new_compilers_are_read() {
        for scalar in ["SGPRs: 18", "TotalSGPRs: 18"] {
            let remarks = [
                "Function Name: VGPRs_kernel",
                scalar,
                "VGPRs: 128",
                "ScratchSize [bytes/lane]: 44",
                "Occupancy [waves/SIMD]: 2",
                "SGPRs Spill: 3",
                "VGPRs Spill: 10",
                "LDS Size [bytes/block]: 512",
            ];
            let log = remarks.map(|text| format!("kernel.hip:9:1: remark:     {text} [-Rpass]\n"));
            let expected = Usage {
                vector_registers: 128,
                accumulation_registers: 0,
                scalar_registers: 18,
                spilled_registers: 10,
                scratch_bytes: 44,
                shared_bytes: 512,
                waves_per_simd: 2,
            };
            assert_eq!(Usage::read(&log.concat()), Some(expected));
        }
        assert_eq!(Usage::read(""), None);
    }
}
