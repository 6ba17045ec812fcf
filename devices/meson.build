# `gpumodel devices` lists them in this order.
architectures = [
  'sm_50', 'sm_52', 'sm_60', 'sm_61', 'sm_70', 'sm_75', 'sm_80', 'sm_86', 'sm_87', 'sm_89',
  'sm_90', 'sm_100', 'sm_103', 'sm_110', 'sm_120', 'sm_121',
]
gpus = [
  'p100-pcie', 'gtx-1080-ti', 'v100-sxm2', 't4', 'rtx-2080-ti', 'a100-sxm-40gb', 'a100-sxm-80gb',
  'a100-pcie-80gb', 'a10', 'a10g', 'a40', 'rtx-a6000', 'rtx-3060-12gb', 'rtx-3080', 'rtx-3090',
  'jetson-agx-orin-64gb', 'l4', 'l40s', 'rtx-4060-laptop', 'rtx-4070', 'rtx-4080', 'rtx-4090',
  'rtx-6000-ada', 'h100-sxm', 'h100-pcie', 'h100-nvl', 'h200-sxm', 'gh200', 'h20', 'b200', 'b300',
  'rtx-5080', 'rtx-5090', 'rtx-pro-6000-blackwell', 'dgx-spark-gb10',
]

add_languages('c', native: true)
embed = executable('embed', 'embed.c', native: true)

foreach group, names : {'defaults': ['defaults'], 'architectures': architectures, 'gpus': gpus}
  paths = []
  foreach name : names
    paths += (group == 'defaults' ? '.' : group) / name + '.yaml'
  endforeach
  library_sources += custom_target('builtin_' + group,
    input: paths, output: 'builtin_' + group + '.c',
    command: [embed, '@OUTPUT@', 'gm_builtin_' + group, '@INPUT@'])
endforeach
