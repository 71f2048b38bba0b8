// The GPU's kernels. Rows come transposed, as features x rows, so that neighbouring threads read
// neighbouring numbers. The host defines `value`, the type of the sums, and puts a measure's
// functions at the mark below.

template <class real> struct Pair {
    real first, second;
    __device__ real operator[](int n) const { return n ? second : first; }
};
struct Strided {  // One row's summaries, or one pair's sums.
    const double* start;
    long long step;
    __device__ double operator[](int n) const { return start[n * step]; }
};
struct Rescaled {  // The summaries of a row that has been rescaled.
    __device__ double operator[](int n) const { return n ? 0.0 : 1.0; }
};

template <class T> __device__ __forceinline__ T least(T x, T y) { return y < x ? y : x; }
template <class T> __device__ __forceinline__ T most(T x, T y) { return y > x ? y : x; }
__device__ __forceinline__ float least(float x, float y) { return fminf(x, y); }
template <class T, class... R> __device__ T least(T x, T y, T z, R... r) { return least(least(x, y), z, r...); }
template <class T, class... R> __device__ T most(T x, T y, T z, R... r) { return most(most(x, y), z, r...); }
template <class T> __device__ __forceinline__ T finite_log(T x) { return log(x > 0 ? x : T(1)); }
__device__ __forceinline__ double resolved(double d) { return d > ZERO ? d : 0.0; }

// MEASURE

#define SIDE 16                // Threads along each side of a block.
#define TILE (SIDE * PATCH)    // Each thread keeps PATCH x PATCH sums in registers.
#define DEPTH 16               // Features in shared memory at a time.

// out[k][t][r][c] = the sum of term t over the features before ends[k].
extern "C" __global__ void __launch_bounds__(SIDE * SIDE) sums(
    const value* a, const value* b, const value* context, const value* fills, const int* ends,
    int points, int rows, int columns, value* out)
{
    __shared__ value xs[DEPTH][TILE], ys[DEPTH][TILE], cs[DEPTH];
    const int tx = threadIdx.x % SIDE, ty = threadIdx.x / SIDE;
    const int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    const long long cells = (long long)rows * columns;
    value total[TERMS][PATCH][PATCH] = {}, u[PATCH][PATCH] = {}, v[PATCH][PATCH] = {};

#define EACH_PAIR \
    _Pragma("unroll") for (int i = 0; i < PATCH; i++) \
    _Pragma("unroll") for (int j = 0; j < PATCH; j++)
#define INSIDE (top + ty + SIDE * i < rows && left + tx + SIDE * j < columns)
#define CELL ((long long)(top + ty + SIDE * i) * columns + left + tx + SIDE * j)

    if (FILLED) {
        EACH_PAIR if (INSIDE) { u[i][j] = fills[CELL]; v[i][j] = fills[cells + CELL]; }
    }
    for (int k = 0, start = 0; k < points; start = ends[k++]) {
        for (int first = start; first < ends[k]; first += DEPTH) {
            const int depth = least(DEPTH, ends[k] - first);
            for (int n = threadIdx.x; n < depth * TILE; n += SIDE * SIDE) {
                const int d = n / TILE, place = n % TILE;
                const long long f = first + d;
                xs[d][place] = top + place < rows ? a[f * rows + top + place] : value(0);
                ys[d][place] = left + place < columns ? b[f * columns + left + place] : value(0);
                if (place == 0) cs[d] = context[f];
            }
            __syncthreads();
            for (int d = 0; d < depth; d++) {
                value x[PATCH], y[PATCH];
                _Pragma("unroll") for (int i = 0; i < PATCH; i++) {
                    x[i] = xs[d][ty + SIDE * i];
                    y[i] = ys[d][tx + SIDE * i];
                }
                EACH_PAIR {
                    total[0][i][j] += TERM0<value>(x[i], y[j], cs[d], u[i][j], v[i][j]);
                    if (TERMS == 2)
                        total[TERMS - 1][i][j] += TERM1<value>(x[i], y[j], cs[d], u[i][j], v[i][j]);
                }
            }
            __syncthreads();
        }
        _Pragma("unroll") for (int t = 0; t < TERMS; t++) {
            EACH_PAIR if (INSIDE) out[((long long)k * TERMS + t) * cells + CELL] = total[t][i][j];
        }
    }
}

// The distance, or a screen's interval, for each grid point and pair; infinity within a group.
extern "C" __global__ void finish(
    const value* sums, const double* a, const double* b, const int* grid, const int* a_groups,
    const int* b_groups, int points, int summaries, int rows, int columns, double infinity,
    double* low, double* high)
{
    const long long cells = (long long)rows * columns;
    const long long n = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (n >= points * cells) return;
    const int k = n / cells, r = n % cells / columns, c = n % columns;
    const value* own = sums + (long long)k * TERMS * cells + n % cells;
    const Pair<double> s{double(own[0]), double(own[(TERMS - 1) * cells])};
    const Strided x{a + (long long)k * summaries * rows + r, rows};
    const Strided y{b + (long long)k * summaries * columns + c, columns};
    const bool apart = a_groups[r] != b_groups[c];
#ifdef INTERVAL
    const Pair<double> ends = INTERVAL<double>(s, x, y, double(grid[k]));
    low[n] = apart ? ends[0] : infinity;
    high[n] = apart ? ends[1] : infinity;
#else
    low[n] = apart ? resolved(FINISH<double>(s, x, y, double(grid[k]))) : infinity;
#endif
}

#ifdef INTERVAL
// The exact distances of the pairs that passed a screen, a thread to each.
extern "C" __global__ void exact(
    const double* a, const double* b, const double* a_summaries, const double* b_summaries,
    const int* grid, const int* ends, const long long* passed, long long count, int summaries,
    int rows, int columns, double* out)
{
    const long long cells = (long long)rows * columns;
    const long long place = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (place >= count) return;
    const long long n = passed[place];
    const int k = n / cells, r = n % cells / columns, c = n % columns;
    const double own = a_summaries[(long long)k * summaries * rows + r];
    const double theirs = b_summaries[(long long)k * summaries * columns + c];
    Pair<double> s{0.0, 0.0};
    for (long long f = 0; f < ends[k]; f++) {
        const double x = a[f * rows + r] * own, y = b[f * columns + c] * theirs;
        if (x > 0 && y > 0) {
            s.first += TERM0<double>(x, y, 0.0, 0.0, 0.0);
            s.second += TERM1<double>(x, y, 0.0, 0.0, 0.0);
        }
    }
    out[n] = resolved(FINISH<double>(s, Rescaled(), Rescaled(), double(grid[k])));
}
#endif
