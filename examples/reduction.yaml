# A tree in shared memory sums each block's floats. The threads at work stay
# together, so only the last five steps split a warp.
format: 1
kernel: reduction
params: {n: 16777216, threads: 256}
grid: n / threads
block: threads
registers: 16
arrays:
  in:      {type: float, shape: n}
  sums:    {type: float, shape: n / threads}
  partial: {type: float, shape: threads, space: shared}
body: |
  int t = threadIdx.x;
  partial[t] = in[blockIdx.x * threads + t];
  __syncthreads();
  for (int gap = threads / 2; gap > 0; gap /= 2) {
    if (t < gap) partial[t] += partial[t + gap];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
