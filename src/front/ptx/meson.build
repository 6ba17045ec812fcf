library_sources += files(
  'arithmetic.c', 'body.c', 'bulk.c', 'cluster.c', 'compare.c', 'constant.c', 'control.c',
  'convert.c', 'declaration.c', 'emit.c', 'hint.c', 'inline.c', 'lexer.c', 'lines.c', 'lower.c',
  'matrix.c', 'mbarrier.c', 'memory.c', 'mnemonic.c', 'module.c', 'opcodes.c', 'operand.c',
  'special.c', 'symbol.c', 'tensor_memory.c', 'texture.c', 'unmodelled.c', 'video.c', 'warp.c',
  'wmma.c')
