format: 1
kernel: prints
grid: 1
block: 32
body: printf("%d", threadIdx.x);
