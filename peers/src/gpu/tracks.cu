// `propagate` and `update` in CUDA, operation for operation as in physics.rs.
//
// Each is a template on where a row's fields are, and is compiled for arrays of structs, for
// columns in one allocation, and for a pointer to each column. A track that fails is not stored.

constexpr float CURVATURE_PER_FIELD = -0.29979246e-3f;
constexpr float MAX_SNP = 0.999999f;
constexpr float SMALL_TURN = 0.05f;
constexpr float NEGLIGIBLE = 0x1p-126f;
constexpr float PI = 3.14159265f;
constexpr float EPSILON = 0x1p-23f;
constexpr float SOUND_DIFFERENCE = 128.0f;
constexpr float SOUND_SHIFT = 16.0f;
constexpr float ORDINARY_SHARE = 1.0f / 256;

// The columns of each record. A track's covariance follows its parameters.
enum { X, ALPHA, Y, Z, SNP, TGL, Q2PT, COVARIANCE, TRACK_FLOATS = COVARIANCE + 15 };
enum { TO_X, BZ, STEP_FLOATS };
enum { M_Y, M_Z, V_YY, V_YZ, V_ZZ, CHI2, POINT_FLOATS };

__device__ __forceinline__ constexpr int tri(int i, int j) {
    return i >= j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i;
}

__device__ __forceinline__ constexpr float max_variance(int i) { return i == 2 || i == 3 ? 1.0f : 1e4f; }

__device__ __forceinline__ bool is_finite(float x) { return fabsf(x) <= 0x1.fffffep127f; }

__device__ __forceinline__ float cosine(float sine) { return sqrtf((1.0f - sine) * (1.0f + sine)); }

__device__ __forceinline__ float arcsine(float x) {
    const float size = fabsf(x);
    const bool reflected = size > 0.5f;
    const float z = reflected ? (1.0f - size) * 0.5f : size * size;
    const float s = reflected ? sqrtf(z) : size;
    const float high = ((0.033690847f * z + 0.017149238f) * z + 0.031100662f) * z + 0.044599403f;
    const float excess = s * z * ((high * z + 0.07500094f) * z + 0.16666666f);
    const float steep = PI / 4 + ((PI / 4 - (s + s)) - ((excess + excess) + 4.371139e-8f));
    return copysignf(reflected ? steep : s + excess, x);
}

template <class Row> __device__ __forceinline__ void load_covariance(Row track, float (&c)[15]) {
#pragma unroll
    for (int i = 0; i < 15; i++) {
        c[i] = track[COVARIANCE + i];
    }
}

__device__ __forceinline__ void limit(float (&c)[15]) {
#pragma unroll
    for (int i = 0; i < 5; i++) {
        if (c[tri(i, i)] > max_variance(i)) {
            const float scale = sqrtf(max_variance(i) / c[tri(i, i)]);
#pragma unroll
            for (int j = 0; j < 5; j++) {
                c[tri(i, j)] *= scale;
            }
            c[tri(i, i)] = max_variance(i);
        }
    }
}

template <class Row> __device__ __forceinline__ void store_covariance(Row track, const float (&c)[15]) {
#pragma unroll
    for (int i = 0; i < 15; i++) {
        track[COVARIANCE + i] = c[i];
    }
}

struct Jacobian {
    float y_snp, y_q2pt, dip, z_tgl, snp_q2pt;

    __device__ __forceinline__ void apply(float (&v)[5]) const {
        const float across = y_snp * v[2] + y_q2pt * v[4];
        v[0] = v[0] + across;
        v[1] = v[1] + (dip * across + z_tgl * v[3]);
        v[2] = v[2] + snp_q2pt * v[4];
    }
};

// Columns take fewer registers if all are loaded at once, and structs if they wait for the first tests.
template <bool LOADS_EARLY, class Row>
__device__ __forceinline__ bool propagate(Row track, bool is_neutral, float to_x, float bz) {
    const float dx = to_x - track[X];
    const float sin0 = track[SNP], q2pt = track[Q2PT];
    const bool is_there = fabsf(dx) < NEGLIGIBLE, starts = fabsf(sin0) <= MAX_SNP;
    float y = 0.0f, z = 0.0f, tgl = 0.0f, c[15];
    const auto load_rest = [&] {
        y = track[Y], z = track[Z], tgl = track[TGL];
        load_covariance(track, c);
    };
    if (LOADS_EARLY) {
        load_rest();
    }
    const float field = (is_neutral ? 0.0f : CURVATURE_PER_FIELD) * bz;
    const float curvature = field * q2pt;
    const float turn = curvature * dx;
    const float sin1 = sin0 + turn;
    if (!is_there && (!starts || fabsf(sin1) > MAX_SNP)) {
        return false;
    }
    const float cos0 = cosine(sin0), cos1 = cosine(sin1);
    const float slope = (sin0 + sin1) / (cos0 + cos1);

    float path = dx * (cos1 + slope * sin1);
    if (fabsf(turn) > SMALL_TURN) {
        const float sin_angle = cos0 * sin1 - cos1 * sin0;
        if (fabsf(sin_angle) > MAX_SNP) {
            return false;
        }
        float angle = arcsine(sin_angle);
        if (sin0 * sin1 < 0.0f && sin0 * sin0 + sin1 * sin1 > 1.0f) {
            angle = copysignf(PI, sin1) - angle;
        }
        path = angle / curvature;
    }

    if (!LOADS_EARLY) {
        load_rest();
    }
    const float steepness = 1.0f / ((1.0f - sin0) * (1.0f + sin0)), secant2 = starts ? steepness : 0.0f;
    const float z_tgl = dx * (cos0 * secant2), snp_q2pt = field * dx;
    const float y_snp = z_tgl * secant2;
    const Jacobian jacobian{y_snp, 0.5f * snp_q2pt * y_snp, tgl * sin0, z_tgl, snp_q2pt};

    float half[5][5], moved[15];
#pragma unroll
    for (int j = 0; j < 5; j++) {
#pragma unroll
        for (int i = 0; i < 5; i++) {
            half[j][i] = c[tri(i, j)];
        }
        jacobian.apply(half[j]);
    }
#pragma unroll
    for (int i = 0; i < 5; i++) {
        float row[5] = {half[0][i], half[1][i], half[2][i], half[3][i], half[4][i]};
        jacobian.apply(row);
        moved[tri(i, i)] = fabsf(row[i]);
#pragma unroll
        for (int j = i + 1; j < 5; j++) {
            moved[tri(i, j)] = row[j];
        }
    }
    bool ok = is_finite(y + z + sin1 + moved[0] + moved[1] - moved[2]);
    if (is_there) {
        return ok;
    }
#pragma unroll
    for (int i = 0; i < 3; i++) {
        ok = ok && moved[tri(i, i)] >= SOUND_DIFFERENCE * EPSILON * c[tri(i, i)];
    }
    if (ok) {
        track[X] = to_x;
        track[Y] = y + slope * dx;
        track[Z] = z + tgl * path;
        track[SNP] = sin1;
        limit(moved);
        store_covariance(track, moved);
    }
    return ok;
}

struct Pair {
    float y, z;
};

__device__ __forceinline__ float dot(Pair a, Pair b) { return a.y * b.y + a.z * b.z; }

// A track's parameters and covariance, its measurement, and the χ² of that.
struct Update {
    float p[5], c[15], m_y, m_z, v[3], chi2;

    __device__ __forceinline__ bool is_acceptable() const {
        const float terms = ((p[3] + p[4]) + (c[5] + c[8])) + ((c[12] - c[9]) + (c[13] + c[14]));
        return fabsf(p[2]) <= MAX_SNP && is_finite(terms);
    }

    // Each moves `p`, and fills in `chi2` and `shrunk`.
    __device__ __forceinline__ bool plainly(float (&shrunk)[15]);
    __device__ __forceinline__ bool carefully(float (&shrunk)[15]);
};

__device__ __forceinline__ bool Update::plainly(float (&shrunk)[15]) {
    const float s_yy = c[0] + v[0], s_yz = c[1] + v[1], s_zz = c[2] + v[2];
    const Pair weights{1.0f / s_yy, s_yy / (s_yy * s_zz - s_yz * s_yz)};
    const float slant = s_yz * weights.y, dy = m_y - p[0];
    const Pair residual{dy, m_z - p[1] - slant * dy}, pull{weights.y * residual.y, weights.z * residual.z};
    const bool has_chi2 = dot(residual, pull) <= ORDINARY_SHARE / SOUND_SHIFT / (EPSILON * EPSILON);
    chi2 = has_chi2 ? dot(residual, pull) : 1.0f / NEGLIGIBLE;
    Pair rows[5];
#pragma unroll
    for (int i = 0; i < 5; i++) {
        rows[i] = {c[tri(i, 0)], c[tri(i, 1)] - slant * c[tri(i, 0)]};
        p[i] += dot(rows[i], pull);
        const Pair gain{rows[i].y * weights.y, rows[i].z * weights.z};
#pragma unroll
        for (int j = 0; j <= i; j++) {
            shrunk[tri(i, j)] = c[tri(i, j)] - dot(gain, rows[j]);
        }
        shrunk[tri(i, i)] = fabsf(shrunk[tri(i, i)]);
    }
    return has_chi2 && is_acceptable();
}

__device__ __forceinline__ bool Update::carefully(float (&shrunk)[15]) {
    const float s_yy = c[0] + v[0], s_yz = c[1] + v[1], s_zz = c[2] + v[2];
    const float determinant = s_yy * s_zz - s_yz * s_yz;
    const float inverse = 1.0f / determinant;
    const Pair w_y{s_zz * inverse, -s_yz * inverse}, w_z{w_y.z, s_yy * inverse};
    const Pair residual{m_y - p[0], m_z - p[1]}, pull{dot(w_y, residual), dot(w_z, residual)};
    chi2 = dot(residual, pull);
    const float error = EPSILON * (s_yy * w_y.y);
    const float least = error * (SOUND_DIFFERENCE + SOUND_SHIFT * error * chi2);
    const bool has_chi2 = determinant >= NEGLIGIBLE && least < 1.0f && chi2 >= 0.0f;
    chi2 = has_chi2 ? chi2 : 1.0f / NEGLIGIBLE;

    const bool from_y = v[0] < c[0], from_z = v[2] < c[2];
    const Pair of_y = from_y ? Pair{v[0], v[1]} : Pair{c[0], c[1]};
    const Pair of_z = from_z ? Pair{v[1], v[2]} : Pair{c[1], c[2]};
    p[0] = from_y ? m_y - dot(of_y, pull) : p[0] + dot(of_y, pull);
    p[1] = from_z ? m_z - dot(of_z, pull) : p[1] + dot(of_z, pull);
    const float of_track = c[0] * c[2] - c[1] * c[1], share = (v[0] * v[2] - v[1] * v[1]) * inverse;
#pragma unroll
    for (int i = 0; i < 3; i++) {
        shrunk[i] = of_track * (v[i] * inverse) + share * c[i];
    }
    bool ok = has_chi2 && shrunk[0] >= least * of_y.y && shrunk[2] >= least * of_z.z;
#pragma unroll
    for (int i = 2; i < 5; i++) {
        const Pair row{c[tri(i, 0)], c[tri(i, 1)]}, gain{dot(row, w_y), dot(row, w_z)};
        p[i] += dot(row, pull);
        shrunk[tri(i, 0)] = from_y ? dot(gain, of_y) : row.y - dot(gain, of_y);
        shrunk[tri(i, 1)] = from_z ? dot(gain, of_z) : row.z - dot(gain, of_z);
#pragma unroll
        for (int j = 2; j <= i; j++) {
            shrunk[tri(i, j)] = c[tri(i, j)] - dot(gain, {c[tri(j, 0)], c[tri(j, 1)]});
        }
        ok = ok && shrunk[tri(i, i)] >= least * c[tri(i, i)];
    }
    return ok && is_acceptable();
}

template <class Row, class Point> __device__ __forceinline__ bool update(Row track, Point point) {
    Update u{{}, {}, point[M_Y], point[M_Z], {point[V_YY], point[V_YZ], point[V_ZZ]}, 0.0f};
    load_covariance(track, u.c);
#pragma unroll
    for (int i = 0; i < 5; i++) {
        u.p[i] = track[Y + i];
    }
    const float product = (u.c[0] + u.v[0]) * (u.c[2] + u.v[2]), s_yz = u.c[1] + u.v[1];
    const bool is_ordinary = u.v[0] * u.v[2] - u.v[1] * u.v[1] > ORDINARY_SHARE * product &&
                             product - s_yz * s_yz >= NEGLIGIBLE && u.v[0] > 0.0f &&
                             u.c[0] + u.c[2] + u.c[14] <= max_variance(0) && u.c[5] + u.c[9] <= max_variance(2);
    float shrunk[15];
    const bool ok = is_ordinary ? u.plainly(shrunk) : u.carefully(shrunk);
    point[CHI2] = u.chi2;
    if (ok) {
#pragma unroll
        for (int i = 0; i < 5; i++) {
            track[Y + i] = u.p[i];
        }
        if (!is_ordinary) {
            limit(shrunk);
        }
        store_covariance(track, shrunk);
    }
    return ok;
}

// Arrays of structs.

struct Track {
    float floats[TRACK_FLOATS];
    unsigned char abs_charge, pid;
    unsigned short user;
};

struct Step {
    float to_x, bz;
    bool ok;
};

struct Measurement {
    float measured[CHI2];
    bool ok;
    float chi2;
};

struct MeasurementRow {
    Measurement& point;
    __device__ float& operator[](int field) const { return field == CHI2 ? point.chi2 : point.measured[field]; }
};

extern "C" __global__ void propagate_structs(unsigned rows, Track* __restrict__ tracks, Step* __restrict__ steps) {
    const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        steps[row].ok = propagate<false>(tracks[row].floats, tracks[row].abs_charge == 0, steps[row].to_x, steps[row].bz);
    }
}

extern "C" __global__ void update_structs(unsigned rows, Track* __restrict__ tracks, Measurement* __restrict__ points) {
    const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        points[row].ok = update(tracks[row].floats, MeasurementRow{points[row]});
    }
}

// Columns in one allocation, `pitch` floats apart.

struct PitchedRow {
    float* columns;
    unsigned pitch, row;
    __device__ float& operator[](int field) const { return columns[field * pitch + row]; }
};

extern "C" __global__ void propagate_pitched(unsigned rows, float* __restrict__ tracks, float* __restrict__ steps,
                                             bool* __restrict__ ok, unsigned pitch,
                                             const unsigned char* __restrict__ charges) {
    const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        const PitchedRow step{steps, pitch, row};
        ok[row] = propagate<true>(PitchedRow{tracks, pitch, row}, charges[row] == 0, step[TO_X], step[BZ]);
    }
}

extern "C" __global__ void update_pitched(unsigned rows, float* __restrict__ tracks, float* __restrict__ points,
                                          bool* __restrict__ ok, unsigned pitch) {
    const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        ok[row] = update(PitchedRow{tracks, pitch, row}, PitchedRow{points, pitch, row});
    }
}

// A pointer to each column.

template <int N> struct Columns {
    float* of[N];
};

template <int N> struct ColumnsRow {
    const Columns<N>& columns;
    unsigned row;
    __device__ float& operator[](int field) const { return columns.of[field][row]; }
};

extern "C" __global__ void propagate_pointers(unsigned rows, const Columns<TRACK_FLOATS> tracks,
                                              const Columns<STEP_FLOATS> steps, bool* __restrict__ ok,
                                              const unsigned char* __restrict__ charges) {
    const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        const ColumnsRow<TRACK_FLOATS> track{tracks, row};
        ok[row] = propagate<true>(track, charges[row] == 0, steps.of[TO_X][row], steps.of[BZ][row]);
    }
}

extern "C" __global__ void update_pointers(unsigned rows, const Columns<TRACK_FLOATS> tracks,
                                           const Columns<POINT_FLOATS> points, bool* __restrict__ ok) {
    const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        ok[row] = update(ColumnsRow<TRACK_FLOATS>{tracks, row}, ColumnsRow<POINT_FLOATS>{points, row});
    }
}

// Structs of 96 bytes, which move 16 bytes at a time.

struct alignas(16) Quad {
    float x, y, z, w;
};

struct PaddedTrack {
    Quad quads[6];
};

struct QuadsRow {
    float (&quads)[6][4];
    __device__ float& operator[](int field) const { return quads[field / 4][field % 4]; }
};

extern "C" __global__ void propagate_padded(unsigned rows, PaddedTrack* __restrict__ tracks, Step* __restrict__ steps) {
    const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) {
        return;
    }
    float track[6][4];
#pragma unroll
    for (int i = 0; i < 6; i++) {
        const Quad quad = tracks[row].quads[i];
        track[i][0] = quad.x, track[i][1] = quad.y, track[i][2] = quad.z, track[i][3] = quad.w;
    }
    const bool is_neutral = (__float_as_uint(track[5][2]) & 0xffU) == 0;
    const bool ok = propagate<true>(QuadsRow{track}, is_neutral, steps[row].to_x, steps[row].bz);
    steps[row].ok = ok;
    if (ok) {
#pragma unroll
        for (int i = 0; i < 6; i++) {
            tracks[row].quads[i] = {track[i][0], track[i][1], track[i][2], track[i][3]};
        }
    }
}
