# One token of a language model with 6.6 billion FP16 weights. Each weight is read once and used
# once for each sequence, so the GPU is always busy and its tensor cores are almost idle.
# Try: --set batch=1, --set batch=512
format: 1
pipeline: decode
params: {batch: 8, layers: 32, width: 4096, hidden: 11008, words: 32000}
launch: graph
steps:
  - repeat: layers
    steps:
      - name: attention
        flops: 2 * batch * 4 * width * width
        bytes: 2 * 4 * width * width
        pipe: tensor-fp16
      - name: feed_forward
        flops: 2 * batch * 3 * width * hidden
        bytes: 2 * 3 * width * hidden
        pipe: tensor-fp16
  - {name: logits, flops: 2 * batch * width * words, bytes: 2 * width * words, pipe: tensor-fp16}
  - {name: tokens, copy: to_host, bytes: 4 * batch, memory: pinned}
