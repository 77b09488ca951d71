// `propagate` and `update` in WGSL, operation for operation as in physics.rs. There are no loops,
// since wgpu adds a counter to each.

const CURVATURE_PER_FIELD = -0.29979246e-3f;
const MAX_SNP = 0.999999f;
const SMALL_TURN = 0.05f;
const NEGLIGIBLE = 0x1p-126f;
const PI = 3.14159265f;

// The lower triangle, row by row.
alias Covariance = array<f32, 15>;
alias Vector = array<f32, 5>;

fn cosine(sine: f32) -> f32 {
    return sqrt((1.0 - sine) * (1.0 + sine));
}

fn with_sign(size: f32, signed: f32) -> f32 {
    return select(size, -size, signed < 0.0);
}

fn arcsine(x: f32) -> f32 {
    let size = abs(x);
    let reflected = size > 0.5;
    let z = select(size * size, (1.0 - size) * 0.5, reflected);
    let s = select(size, sqrt(z), reflected);
    let high = ((0.033690847 * z + 0.017149238) * z + 0.031100662) * z + 0.044599403;
    let excess = s * z * ((high * z + 0.07500094) * z + 0.16666666);
    let steep = PI / 4 + ((PI / 4 - (s + s)) - ((excess + excess) + 4.371139e-8));
    return with_sign(select(s + excess, steep, reflected), x);
}

fn limited(unlimited: Covariance) -> Covariance {
    var c = unlimited;
    c[0] = abs(c[0]); c[2] = abs(c[2]); c[5] = abs(c[5]); c[9] = abs(c[9]); c[14] = abs(c[14]);
    if (c[0] > 1e4) | (c[2] > 1e4) | (c[5] > 1.0) | (c[9] > 1.0) | (c[14] > 1e4) {
        let y = select(1.0, sqrt(1e4 / c[0]), c[0] > 1e4);
        let z = select(1.0, sqrt(1e4 / c[2]), c[2] > 1e4);
        let snp = select(1.0, sqrt(1.0 / c[5]), c[5] > 1.0);
        let tgl = select(1.0, sqrt(1.0 / c[9]), c[9] > 1.0);
        let q2pt = select(1.0, sqrt(1e4 / c[14]), c[14] > 1e4);
        c = Covariance(
            min(c[0], 1e4),
            c[1] * y * z, min(c[2], 1e4),
            c[3] * y * snp, c[4] * z * snp, min(c[5], 1.0),
            c[6] * y * tgl, c[7] * z * tgl, c[8] * snp * tgl, min(c[9], 1.0),
            c[10] * y * q2pt, c[11] * z * q2pt, c[12] * snp * q2pt, c[13] * tgl * q2pt, min(c[14], 1e4),
        );
    }
    return c;
}

struct Jacobian { y_snp: f32, y_q2pt: f32, z_snp: f32, z_tgl: f32, z_q2pt: f32, snp_q2pt: f32 }

fn times(f: Jacobian, y: f32, z: f32, snp: f32, tgl: f32, q2pt: f32) -> Vector {
    return Vector(
        y + f.y_snp * snp + f.y_q2pt * q2pt,
        z + f.z_snp * snp + f.z_tgl * tgl + f.z_q2pt * q2pt,
        snp + f.snp_q2pt * q2pt,
        tgl,
        q2pt,
    );
}

fn transported(f: Jacobian, c: Covariance) -> Covariance {
    let h0 = times(f, c[0], c[1], c[3], c[6], c[10]);
    let h1 = times(f, c[1], c[2], c[4], c[7], c[11]);
    let h2 = times(f, c[3], c[4], c[5], c[8], c[12]);
    let h3 = times(f, c[6], c[7], c[8], c[9], c[13]);
    let h4 = times(f, c[10], c[11], c[12], c[13], c[14]);
    let r0 = times(f, h0[0], h1[0], h2[0], h3[0], h4[0]);
    let r1 = times(f, h0[1], h1[1], h2[1], h3[1], h4[1]);
    let r2 = times(f, h0[2], h1[2], h2[2], h3[2], h4[2]);
    let r3 = times(f, h0[3], h1[3], h2[3], h3[3], h4[3]);
    let r4 = times(f, h0[4], h1[4], h2[4], h3[4], h4[4]);
    return Covariance(
        r0[0],
        r1[0], r1[1],
        r2[0], r2[1], r2[2],
        r3[0], r3[1], r3[2], r3[3],
        r4[0], r4[1], r4[2], r4[3], r4[4],
    );
}

fn propagate(row: u32, to_x: f32, bz: f32) -> bool {
    let dx = to_x - track(row, X);
    if abs(dx) < NEGLIGIBLE {
        return true;
    }
    let field = CURVATURE_PER_FIELD * bz;
    let curvature = field * track(row, Q2PT);
    let turn = curvature * dx;
    let sin0 = track(row, SNP);
    let sin1 = sin0 + turn;
    if (abs(sin0) > MAX_SNP) | (abs(sin1) > MAX_SNP) {
        return false;
    }
    let cos0 = cosine(sin0);
    let cos1 = cosine(sin1);
    let slope = (sin0 + sin1) / (cos0 + cos1);

    var path = dx * (cos1 + slope * sin1);
    if abs(turn) > SMALL_TURN {
        let sin_angle = cos0 * sin1 - cos1 * sin0;
        if abs(sin_angle) > MAX_SNP {
            return false;
        }
        let angle = arcsine(sin_angle);
        let is_past = (sin0 * sin1 < 0.0) & (sin0 * sin0 + sin1 * sin1 > 1.0);
        path = select(angle, with_sign(PI, sin1) - angle, is_past) / curvature;
    }

    let tgl = track(row, TGL);
    let secant = 1.0 / cos0;
    let z_tgl = dx * secant;
    let snp_q2pt = field * dx;
    let y_snp = z_tgl * secant * secant;
    let y_q2pt = 0.5 * snp_q2pt * y_snp;
    let dip = tgl * sin0;
    let jacobian = Jacobian(y_snp, y_q2pt, dip * y_snp, z_tgl, dip * y_q2pt, snp_q2pt);

    set_track(row, X, to_x);
    set_track(row, Y, track(row, Y) + slope * dx);
    set_track(row, Z, track(row, Z) + tgl * path);
    set_track(row, SNP, sin1);
    set_covariance(row, limited(transported(jacobian, covariance(row))));
    return true;
}

struct Outcome { ok: bool, chi2: f32 }

fn update(row: u32, measured: vec2f, variance: vec3f) -> Outcome {
    let c = covariance(row);
    let s = vec3f(c[0], c[1], c[2]) + variance;
    let determinant = s.x * s.z - s.y * s.y;
    if abs(determinant) < NEGLIGIBLE {
        return Outcome(false, 1.0 / NEGLIGIBLE);
    }
    let w = vec3f(s.z, -s.y, s.x) * (1.0 / determinant);
    let point = vec2f(track(row, Y), track(row, Z));
    let residual = measured - point;
    let pull = w.xy * residual.x + w.yz * residual.y;
    let chi2 = residual.x * pull.x + residual.y * pull.y;

    let snp = track(row, SNP) + (c[3] * pull.x + c[4] * pull.y);
    if abs(snp) > MAX_SNP {
        return Outcome(false, chi2);
    }
    set_track(row, Y, point.x + (c[0] * pull.x + c[1] * pull.y));
    set_track(row, Z, point.y + (c[1] * pull.x + c[2] * pull.y));
    set_track(row, SNP, snp);
    set_track(row, TGL, track(row, TGL) + (c[6] * pull.x + c[7] * pull.y));
    set_track(row, Q2PT, track(row, Q2PT) + (c[10] * pull.x + c[11] * pull.y));

    // Each parameter's covariance with y and z, and its gain.
    let h0 = vec2f(c[0], c[1]);   let k0 = h0.x * w.xy + h0.y * w.yz;
    let h1 = vec2f(c[1], c[2]);   let k1 = h1.x * w.xy + h1.y * w.yz;
    let h2 = vec2f(c[3], c[4]);   let k2 = h2.x * w.xy + h2.y * w.yz;
    let h3 = vec2f(c[6], c[7]);   let k3 = h3.x * w.xy + h3.y * w.yz;
    let h4 = vec2f(c[10], c[11]); let k4 = h4.x * w.xy + h4.y * w.yz;
    set_covariance(row, limited(Covariance(
        c[0] - dot(k0, h0),
        c[1] - dot(k1, h0), c[2] - dot(k1, h1),
        c[3] - dot(k2, h0), c[4] - dot(k2, h1), c[5] - dot(k2, h2),
        c[6] - dot(k3, h0), c[7] - dot(k3, h1), c[8] - dot(k3, h2), c[9] - dot(k3, h3),
        c[10] - dot(k4, h0), c[11] - dot(k4, h1), c[12] - dot(k4, h2), c[13] - dot(k4, h3), c[14] - dot(k4, h4),
    )));
    return Outcome(true, chi2);
}

// Each field takes a word, a `bool` too. The host says whether they are in columns or in structs.
override IN_COLUMNS: bool;

struct Size { rows: u32, pitch: u32 }

@group(0) @binding(0) var<uniform> size: Size;
@group(0) @binding(1) var<storage, read_write> tracks: array<f32>;
@group(0) @binding(2) var<storage, read_write> jobs: array<u32>;

const X = 0u; const Y = 2u; const Z = 3u; const SNP = 4u; const TGL = 5u; const Q2PT = 6u; const C = 7u;

fn place(row: u32, field: u32, fields: u32) -> u32 {
    return select(row * fields + field, field * size.pitch + row, IN_COLUMNS);
}

fn track(row: u32, field: u32) -> f32 {
    return tracks[place(row, field, 23)];
}

fn set_track(row: u32, field: u32, value: f32) {
    tracks[place(row, field, 23)] = value;
}

fn covariance(row: u32) -> Covariance {
    return Covariance(
        track(row, C + 0), track(row, C + 1), track(row, C + 2), track(row, C + 3), track(row, C + 4),
        track(row, C + 5), track(row, C + 6), track(row, C + 7), track(row, C + 8), track(row, C + 9),
        track(row, C + 10), track(row, C + 11), track(row, C + 12), track(row, C + 13), track(row, C + 14),
    );
}

fn set_covariance(row: u32, c: Covariance) {
    set_track(row, C + 0, c[0]); set_track(row, C + 1, c[1]); set_track(row, C + 2, c[2]);
    set_track(row, C + 3, c[3]); set_track(row, C + 4, c[4]); set_track(row, C + 5, c[5]);
    set_track(row, C + 6, c[6]); set_track(row, C + 7, c[7]); set_track(row, C + 8, c[8]);
    set_track(row, C + 9, c[9]); set_track(row, C + 10, c[10]); set_track(row, C + 11, c[11]);
    set_track(row, C + 12, c[12]); set_track(row, C + 13, c[13]); set_track(row, C + 14, c[14]);
}

fn job(row: u32, field: u32, fields: u32) -> f32 {
    return bitcast<f32>(jobs[place(row, field, fields)]);
}

@compute @workgroup_size(128)
fn propagate_all(@builtin(global_invocation_id) id: vec3u) {
    let row = id.x;
    if row < size.rows {
        jobs[place(row, 2, 3)] = u32(propagate(row, job(row, 0, 3), job(row, 1, 3)));
    }
}

@compute @workgroup_size(128)
fn update_all(@builtin(global_invocation_id) id: vec3u) {
    let row = id.x;
    if row < size.rows {
        let measured = vec2f(job(row, 0, 7), job(row, 1, 7));
        let outcome = update(row, measured, vec3f(job(row, 2, 7), job(row, 3, 7), job(row, 4, 7)));
        jobs[place(row, 5, 7)] = u32(outcome.ok);
        jobs[place(row, 6, 7)] = bitcast<u32>(outcome.chi2);
    }
}
