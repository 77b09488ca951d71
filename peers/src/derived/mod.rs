//! The loops on soa_derive and soa-rs, in each of the ways that their users write them. All inline
//! the physics, and write back only the fields that it changes.
//!
//! Both libraries want each column written out as a field, so macros write them for each kernel.

#[macro_use]
mod storage;
#[macro_use]
mod loops;

peers! {
    propagate, Step { to_x bz; ok: bool };
    changed: x y z snp;
    kept: tgl q2pt;
    charge: abs_charge;
    deferred: ;
    state: x y z snp tgl q2pt;
    covariance: c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 c10 c11 c12 c13 c14
}

peers! {
    update, Measurement { m_y m_z sigma_y2 sigma_yz sigma_z2; ok: bool, chi2: f32 };
    changed: y z snp tgl q2pt;
    kept: x;
    charge: ;
    deferred: chi2;
    state: x y z snp tgl q2pt;
    covariance: c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 c10 c11 c12 c13 c14
}
