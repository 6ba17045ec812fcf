// A product on tensor cores. Each warp makes TILES x TILES tiles of 16 x 16, so every fragment
// that it loads serves TILES products. With one tile, the tensor cores mostly wait for loads.
#include <mma.h>

using namespace nvcuda;

template <int TILES> __global__ void matmul(const half *a, const half *b, float *c, int n) {
    int top = (blockIdx.y * blockDim.y + threadIdx.y) * 16 * TILES, left = blockIdx.x * 16 * TILES;
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> rows[TILES];
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> columns[TILES];
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[TILES][TILES];
    for (int i = 0; i < TILES; i++)
        for (int j = 0; j < TILES; j++)
            wmma::fill_fragment(sums[i][j], 0.0f);
    for (int k = 0; k < n; k += 16) {
        for (int i = 0; i < TILES; i++) {
            wmma::load_matrix_sync(rows[i], a + (top + 16 * i) * n + k, n);
            wmma::load_matrix_sync(columns[i], b + (left + 16 * i) * n + k, n);
        }
        for (int i = 0; i < TILES; i++)
            for (int j = 0; j < TILES; j++)
                wmma::mma_sync(sums[i][j], rows[i], columns[j], sums[i][j]);
    }
    for (int i = 0; i < TILES; i++)
        for (int j = 0; j < TILES; j++)
            wmma::store_matrix_sync(c + (top + 16 * i) * n + left + 16 * j, sums[i][j], n,
                                    wmma::mem_row_major);
}

template <int TILES> void multiply(const half *a, const half *b, float *c, int n) {
    const int warps = 4, tiles = n / (16 * TILES);
    matmul<TILES><<<dim3(tiles, tiles / warps), dim3(32, warps)>>>(a, b, c, n);
}

int main() {
    const int n = 2048;
    half *a, *b;
    float *c;
    cudaMalloc(&a, n * n * sizeof(half));
    cudaMalloc(&b, n * n * sizeof(half));
    cudaMalloc(&c, n * n * sizeof(float));

    multiply<1>(a, b, c, n);
    multiply<4>(a, b, c, n);
    return cudaDeviceSynchronize();
}
