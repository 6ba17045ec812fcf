project('zstd', 'c', version: '1.5.4')

# Only the decoder.
sources = []
foreach name : ['common/entropy_common', 'common/error_private', 'common/fse_decompress',
                'common/xxhash', 'common/zstd_common', 'decompress/huf_decompress',
                'decompress/zstd_ddict', 'decompress/zstd_decompress',
                'decompress/zstd_decompress_block']
  sources += 'lib' / name + '.c'
endforeach
library = declare_dependency(
  include_directories: include_directories('lib', is_system: true),
  link_with: static_library('zstd', sources, c_args: ['-DZSTD_DISABLE_ASM', '-DZSTD_TRACE=0'],
                            pic: true))
