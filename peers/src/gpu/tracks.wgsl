// `propagate` and `update` in WGSL, operation for operation as in physics.rs. There are no loops,
// since wgpu adds a counter to each.

const CURVATURE_PER_FIELD = -0.29979246e-3f;
const MAX_SNP = 0.999999f;
const SMALL_TURN = 0.05f;
const NEGLIGIBLE = 0x1p-126f;
const PI = 3.14159265f;
const EPSILON = 0x1p-23f;
const SOUND_DIFFERENCE = 128.0f;
const SOUND_SHIFT = 16.0f;
const ORDINARY_SHARE = 1.0f / 256;
const GREATEST = 0x1.fffffep127f;

// The lower triangle, row by row.
alias Covariance = array<f32, 15>;
alias Vector = array<f32, 5>;

fn is_finite(x: f32) -> bool {
    return abs(x) <= GREATEST;
}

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
    if (c[0] + c[2] + c[14] > 1e4) | (c[5] + c[9] > 1.0) {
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

struct Jacobian { y_snp: f32, y_q2pt: f32, dip: f32, z_tgl: f32, snp_q2pt: f32 }

fn times(f: Jacobian, y: f32, z: f32, snp: f32, tgl: f32, q2pt: f32) -> Vector {
    let across = f.y_snp * snp + f.y_q2pt * q2pt;
    return Vector(y + across, z + (f.dip * across + f.z_tgl * tgl), snp + f.snp_q2pt * q2pt, tgl, q2pt);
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
        abs(r0[0]),
        r0[1], abs(r1[1]),
        r0[2], r1[2], abs(r2[2]),
        r0[3], r1[3], r2[3], abs(r3[3]),
        r0[4], r1[4], r2[4], r3[4], abs(r4[4]),
    );
}

fn propagate(row: u32, to_x: f32, bz: f32) -> bool {
    let dx = to_x - track(row, X);
    let is_there = abs(dx) < NEGLIGIBLE;
    let sin0 = track(row, SNP);
    let is_neutral = (bitcast<u32>(track(row, TAGS)) & 0xffu) == 0u;
    let field = select(CURVATURE_PER_FIELD, 0.0, is_neutral) * bz;
    let curvature = field * track(row, Q2PT);
    let turn = curvature * dx;
    let sin1 = sin0 + turn;
    let starts = abs(sin0) <= MAX_SNP;
    if !is_there & (!starts | (abs(sin1) > MAX_SNP)) {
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

    let point = vec2f(track(row, Y), track(row, Z));
    let tgl = track(row, TGL);
    let c = covariance(row);
    let secant2 = select(0.0, 1.0 / ((1.0 - sin0) * (1.0 + sin0)), starts);
    let z_tgl = dx * (cos0 * secant2);
    let snp_q2pt = field * dx;
    let y_snp = z_tgl * secant2;
    let moved = transported(Jacobian(y_snp, 0.5 * snp_q2pt * y_snp, tgl * sin0, z_tgl, snp_q2pt), c);
    let there = point + vec2f(slope * dx, tgl * path);

    let least = SOUND_DIFFERENCE * EPSILON * vec3f(c[0], c[2], c[5]);
    let is_sound = is_finite(point.x + point.y + sin1 + moved[0] + moved[1] - moved[2]);
    let moves = is_sound & !is_there & all(vec3f(moved[0], moved[2], moved[5]) >= least);
    if moves {
        set_track(row, X, to_x);
        set_track(row, Y, there.x);
        set_track(row, Z, there.y);
        set_track(row, SNP, sin1);
        set_covariance(row, limited(moved));
    }
    return moves | (is_there & is_sound);
}

struct Outcome { ok: bool, chi2: f32 }

// The new y and z, the shifts of the other parameters, and the covariance.
struct Step { ok: bool, chi2: f32, point: vec2f, shift: vec3f, c: Covariance }

fn plain_step(point: vec2f, c: Covariance, measured: vec2f, variance: vec3f) -> Step {
    let s = vec3f(c[0], c[1], c[2]) + variance;
    let w = vec2f(1.0, s.x) / vec2f(s.x, s.x * s.z - s.y * s.y);
    let slant = s.y * w.x;
    let d = measured - point;
    let residual = vec2f(d.x, d.y - slant * d.x);
    let pull = w * residual;
    let chi2 = dot(residual, pull);
    let ok = chi2 <= ORDINARY_SHARE / SOUND_SHIFT / (EPSILON * EPSILON);

    // Each parameter's covariance with the two parts of the residual, and its gain.
    let h0 = vec2f(c[0], c[1] - slant * c[0]);    let k0 = h0 * w;
    let h1 = vec2f(c[1], c[2] - slant * c[1]);    let k1 = h1 * w;
    let h2 = vec2f(c[3], c[4] - slant * c[3]);    let k2 = h2 * w;
    let h3 = vec2f(c[6], c[7] - slant * c[6]);    let k3 = h3 * w;
    let h4 = vec2f(c[10], c[11] - slant * c[10]); let k4 = h4 * w;
    let shrunk = Covariance(
        abs(c[0] - dot(k0, h0)),
        c[1] - dot(k1, h0), abs(c[2] - dot(k1, h1)),
        c[3] - dot(k2, h0), c[4] - dot(k2, h1), abs(c[5] - dot(k2, h2)),
        c[6] - dot(k3, h0), c[7] - dot(k3, h1), c[8] - dot(k3, h2), abs(c[9] - dot(k3, h3)),
        c[10] - dot(k4, h0), c[11] - dot(k4, h1), c[12] - dot(k4, h2), c[13] - dot(k4, h3), abs(c[14] - dot(k4, h4)),
    );
    let there = point + vec2f(dot(h0, pull), dot(h1, pull));
    let shift = vec3f(dot(h2, pull), dot(h3, pull), dot(h4, pull));
    return Step(ok, select(1.0 / NEGLIGIBLE, chi2, ok), there, shift, shrunk);
}

fn careful_step(point: vec2f, c: Covariance, measured: vec2f, variance: vec3f) -> Step {
    let own = vec3f(c[0], c[1], c[2]);
    let s = own + variance;
    let determinant = s.x * s.z - s.y * s.y;
    let inverse = 1.0 / determinant;
    let w = vec3f(s.z, -s.y, s.x) * inverse;
    let residual = measured - point;
    let pull = w.xy * residual.x + w.yz * residual.y;
    let chi2 = dot(residual, pull);
    let error = EPSILON * (s.x * w.x);
    let least = error * (SOUND_DIFFERENCE + SOUND_SHIFT * error * chi2);
    let has_chi2 = (determinant >= NEGLIGIBLE) & (least < 1.0) & (chi2 >= 0.0);

    let is_finer = variance.xz < own.xz;
    let of_y = select(own.xy, variance.xy, is_finer.x);
    let of_z = select(own.yz, variance.yz, is_finer.y);
    let shift = vec2f(dot(of_y, pull), dot(of_z, pull));
    let there = select(point + shift, measured - shift, is_finer);
    let share = (variance.x * variance.z - variance.y * variance.y) * inverse;
    let first = (own.x * own.z - own.y * own.y) * (variance * inverse) + share * own;

    // Each further parameter's covariance with y and z, its gain, and that covariance afterwards.
    let h2 = vec2f(c[3], c[4]);   let k2 = h2.x * w.xy + h2.y * w.yz; let g2 = vec2f(dot(k2, of_y), dot(k2, of_z));
    let h3 = vec2f(c[6], c[7]);   let k3 = h3.x * w.xy + h3.y * w.yz; let g3 = vec2f(dot(k3, of_y), dot(k3, of_z));
    let h4 = vec2f(c[10], c[11]); let k4 = h4.x * w.xy + h4.y * w.yz; let g4 = vec2f(dot(k4, of_y), dot(k4, of_z));
    let n2 = select(h2 - g2, g2, is_finer);
    let n3 = select(h3 - g3, g3, is_finer);
    let n4 = select(h4 - g4, g4, is_finer);
    let shrunk = Covariance(
        first.x,
        first.y, first.z,
        n2.x, n2.y, c[5] - dot(k2, h2),
        n3.x, n3.y, c[8] - dot(k3, h2), c[9] - dot(k3, h3),
        n4.x, n4.y, c[12] - dot(k4, h2), c[13] - dot(k4, h3), c[14] - dot(k4, h4),
    );
    let ok = has_chi2
        & all(first.xz >= least * vec2f(of_y.x, of_z.y))
        & all(vec3f(shrunk[5], shrunk[9], shrunk[14]) >= least * vec3f(c[5], c[9], c[14]));
    let others = vec3f(dot(h2, pull), dot(h3, pull), dot(h4, pull));
    return Step(ok, select(1.0 / NEGLIGIBLE, chi2, has_chi2), there, others, shrunk);
}

fn update(row: u32, measured: vec2f, variance: vec3f) -> Outcome {
    let c = covariance(row);
    let point = vec2f(track(row, Y), track(row, Z));
    let s = vec3f(c[0], c[1], c[2]) + variance;
    let is_ordinary = (variance.x * variance.z - variance.y * variance.y > ORDINARY_SHARE * (s.x * s.z))
        & (s.x * s.z - s.y * s.y >= NEGLIGIBLE)
        & (variance.x > 0.0)
        & (c[0] + c[2] + c[14] <= 1e4)
        & (c[5] + c[9] <= 1.0);
    var next: Step;
    if is_ordinary {
        next = plain_step(point, c, measured, variance);
    } else {
        next = careful_step(point, c, measured, variance);
        next.c = limited(next.c);
    }

    let p = vec3f(track(row, SNP), track(row, TGL), track(row, Q2PT)) + next.shift;
    let terms = ((p.y + p.z) + (c[5] + c[8])) + ((c[12] - c[9]) + (c[13] + c[14]));
    let ok = next.ok & (abs(p.x) <= MAX_SNP) & is_finite(terms);
    if ok {
        set_track(row, Y, next.point.x);
        set_track(row, Z, next.point.y);
        set_track(row, SNP, p.x);
        set_track(row, TGL, p.y);
        set_track(row, Q2PT, p.z);
        set_covariance(row, next.c);
    }
    return Outcome(ok, next.chi2);
}

// Each field takes a word, a `bool` too. The host says whether they are in columns or in structs.
override IN_COLUMNS: bool;

struct Size { rows: u32, pitch: u32 }

@group(0) @binding(0) var<uniform> size: Size;
@group(0) @binding(1) var<storage, read_write> tracks: array<f32>;
@group(0) @binding(2) var<storage, read_write> jobs: array<u32>;

const X = 0u; const Y = 2u; const Z = 3u; const SNP = 4u; const TGL = 5u; const Q2PT = 6u; const C = 7u;
// The word whose lowest byte is `abs_charge`.
const TAGS = 22u;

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
