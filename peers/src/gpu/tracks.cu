// `propagate` and `update` in CUDA, operation for operation as in physics.rs.
//
// Each is a template on where a row's fields are, and is compiled for arrays of structs, for
// columns in one allocation, and for a pointer to each column. A track that fails is not stored.

constexpr float CURVATURE_PER_FIELD = -0.29979246e-3f;
constexpr float MAX_SNP = 0.999999f;
constexpr float SMALL_TURN = 0.05f;
constexpr float NEGLIGIBLE = 0x1p-126f;
constexpr float PI = 3.14159265f;

// The columns of each record. A track's covariance follows its parameters.
enum { X, ALPHA, Y, Z, SNP, TGL, Q2PT, COVARIANCE, TRACK_FLOATS = COVARIANCE + 15 };
enum { TO_X, BZ, STEP_FLOATS };
enum { M_Y, M_Z, V_YY, V_YZ, V_ZZ, CHI2, POINT_FLOATS };

__device__ __forceinline__ constexpr int tri(int i, int j) {
    return i >= j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i;
}

__device__ __forceinline__ constexpr float max_variance(int i) { return i == 2 || i == 3 ? 1.0f : 1e4f; }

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

template <class Row> __device__ __forceinline__ void limit_and_store(Row track, float (&c)[15]) {
#pragma unroll
    for (int i = 0; i < 5; i++) {
        c[tri(i, i)] = fabsf(c[tri(i, i)]);
        if (c[tri(i, i)] > max_variance(i)) {
            const float scale = sqrtf(max_variance(i) / c[tri(i, i)]);
#pragma unroll
            for (int j = 0; j < 5; j++) {
                c[tri(i, j)] *= scale;
            }
            c[tri(i, i)] = max_variance(i);
        }
    }
#pragma unroll
    for (int i = 0; i < 15; i++) {
        track[COVARIANCE + i] = c[i];
    }
}

struct Jacobian {
    float y_snp, y_q2pt, z_snp, z_tgl, z_q2pt, snp_q2pt;

    __device__ __forceinline__ void apply(float (&v)[5]) const {
        v[0] = v[0] + y_snp * v[2] + y_q2pt * v[4];
        v[1] = v[1] + z_snp * v[2] + z_tgl * v[3] + z_q2pt * v[4];
        v[2] = v[2] + snp_q2pt * v[4];
    }
};

template <class Row> __device__ __forceinline__ bool propagate(Row track, float to_x, float bz) {
    const float dx = to_x - track[X];
    if (fabsf(dx) < NEGLIGIBLE) {
        return true;
    }
    const float field = CURVATURE_PER_FIELD * bz;
    const float curvature = field * track[Q2PT];
    const float turn = curvature * dx;
    const float sin0 = track[SNP], sin1 = sin0 + turn;
    if (fabsf(sin0) > MAX_SNP || fabsf(sin1) > MAX_SNP) {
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

    const float y = track[Y], z = track[Z], tgl = track[TGL];
    float c[15];
    load_covariance(track, c);
    const float secant = 1.0f / cos0;
    const float z_tgl = dx * secant, snp_q2pt = field * dx;
    const float y_snp = z_tgl * secant * secant;
    const float y_q2pt = 0.5f * snp_q2pt * y_snp, dip = tgl * sin0;
    const Jacobian jacobian{y_snp, y_q2pt, dip * y_snp, z_tgl, dip * y_q2pt, snp_q2pt};

    track[X] = to_x;
    track[Y] = y + slope * dx;
    track[Z] = z + tgl * path;
    track[SNP] = sin1;
    float half[5][5];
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
#pragma unroll
        for (int j = 0; j <= i; j++) {
            c[tri(i, j)] = row[j];
        }
    }
    limit_and_store(track, c);
    return true;
}

template <class Row, class Point> __device__ __forceinline__ bool update(Row track, Point point) {
    float c[15], p[5];
    load_covariance(track, c);
    const float s_yy = c[0] + point[V_YY], s_yz = c[1] + point[V_YZ], s_zz = c[2] + point[V_ZZ];
    const float determinant = s_yy * s_zz - s_yz * s_yz;
    if (fabsf(determinant) < NEGLIGIBLE) {
        point[CHI2] = 1.0f / NEGLIGIBLE;
        return false;
    }
#pragma unroll
    for (int i = 0; i < 5; i++) {
        p[i] = track[Y + i];
    }
    const float inverse = 1.0f / determinant;
    const float w_yy = s_zz * inverse, w_yz = -s_yz * inverse, w_zz = s_yy * inverse;
    const float dy = point[M_Y] - p[0], dz = point[M_Z] - p[1];
    const float pull_y = w_yy * dy + w_yz * dz, pull_z = w_yz * dy + w_zz * dz;
    point[CHI2] = dy * pull_y + dz * pull_z;

#pragma unroll
    for (int i = 0; i < 5; i++) {
        p[i] += c[tri(i, 0)] * pull_y + c[tri(i, 1)] * pull_z;
    }
    if (fabsf(p[2]) > MAX_SNP) {
        return false;
    }
    float shrunk[15];
#pragma unroll
    for (int i = 0; i < 5; i++) {
        track[Y + i] = p[i];
        const float gain_y = c[tri(i, 0)] * w_yy + c[tri(i, 1)] * w_yz;
        const float gain_z = c[tri(i, 0)] * w_yz + c[tri(i, 1)] * w_zz;
#pragma unroll
        for (int j = 0; j <= i; j++) {
            shrunk[tri(i, j)] = c[tri(i, j)] - (gain_y * c[tri(j, 0)] + gain_z * c[tri(j, 1)]);
        }
    }
    limit_and_store(track, shrunk);
    return true;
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
        steps[row].ok = propagate(tracks[row].floats, steps[row].to_x, steps[row].bz);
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
                                             bool* __restrict__ ok, unsigned pitch) {
    const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        const PitchedRow step{steps, pitch, row};
        ok[row] = propagate(PitchedRow{tracks, pitch, row}, step[TO_X], step[BZ]);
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
                                              const Columns<STEP_FLOATS> steps, bool* __restrict__ ok) {
    const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        ok[row] = propagate(ColumnsRow<TRACK_FLOATS>{tracks, row}, steps.of[TO_X][row], steps.of[BZ][row]);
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
    const bool ok = propagate(QuadsRow{track}, steps[row].to_x, steps[row].bz);
    steps[row].ok = ok;
    if (ok) {
#pragma unroll
        for (int i = 0; i < 6; i++) {
            tracks[row].quads[i] = {track[i][0], track[i][1], track[i][2], track[i][3]};
        }
    }
}
