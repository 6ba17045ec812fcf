format: 1
kernel: gather
source: gather.cu
params: {n: 65536, threads: 256, PICK: 1}
defines: [PICK, THREADS=threads]
flags: [-DUNUSED]
grid: n / threads
block: threads
args: {in: "f32:n", index: "i32:n:below=1024", out: "f32:n:zero", n: n}
symbols: {weights: "f32:4:iota"}
