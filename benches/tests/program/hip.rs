//! What is particular to AMD's GPUs, shown on the stand-in HIP runtime.

use soa_core::Backend::Hip;

use crate::support::{Folder, cells, has_stand_in};

#[test]
fn aosoa64_joins_the_default_layouts_only_where_a_wave_has_64_threads() {
    if !has_stand_in(Hip) {
        return;
    }
    let run = "run --kernel triad --rows 70 --time 0 --device hip,cpu --out out";
    for (target, flag, expected) in
        [("gfx906", "", 1), ("gfx1100", "", 0), ("gfx906", "--layout soa", 0)]
    {
        let folder = Folder::new().env("SOA_STAND_IN_GFX", target);
        let text = folder.succeed(&format!("{run} {flag}"));
        let mut wide = folder.results("out");
        wide.retain(|cell| cell["layout"] == "aosoa64");
        assert_eq!(wide.len(), expected, "{text}");
        assert!(
            wide.iter().all(|cell| cell["backend"] == "hip" && cell["status"] == "ok"),
            "{text}"
        );
    }
    let advice = Folder::new().succeed("advise --kernel triad --rows 70 --device hip");
    assert_eq!(cells(&advice, "aosoa64"), ["ok"], "{advice}");
}

#[test]
fn tuning_tries_no_block_of_less_than_a_wave() {
    if !has_stand_in(Hip) {
        return;
    }
    // Five blocks with five numbers of rows each, and seven bounds.
    let text = Folder::new().succeed("tune --kernel triad --rows 70 --layout soa --device hip");
    assert!(cells(&text, "soa")[0].starts_with("32 "), "{text}");
}

#[test]
fn ranks_share_out_the_gpus_that_both_variables_leave_visible() {
    if !has_stand_in(Hip) {
        return;
    }
    for (local, visible, taken) in
        [("1", "0,2", "hip:1"), ("2", "0,2", "hip:0"), ("1", "2,3", "hip:0")]
    {
        let folder = Folder::new().env("SOA_STAND_IN_DEVICES", "8").env("SLURM_LOCALID", local);
        let folder =
            folder.env("ROCR_VISIBLE_DEVICES", "4,5,6").env("HIP_VISIBLE_DEVICES", visible);
        let folder = folder.env("SLURM_PROCID", "0").env("SLURM_NTASKS", "4");
        let text = folder.succeed("run --kernel triad --rows 9 --layout soa --device hip");
        assert!(text.contains(&format!("on {taken} ")), "{text}");
    }
}

#[test]
fn devices_says_that_the_runtime_is_missing() {
    let text = Folder::new().env("SOA_HIP", "nowhere").succeed("devices");
    let line = text.lines().find(|line| line.starts_with("hip")).unwrap();
    assert!(line.contains("absent: SOA_HIP cannot be used"), "{text}");
}
