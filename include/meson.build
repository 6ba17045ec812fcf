public_headers = ['analysis', 'calculators', 'capture', 'common', 'device', 'gpumodel', 'hardware',
                  'inspect', 'kernel', 'pipeline', 'quantity', 'report', 'result']

if not meson.is_subproject()
  foreach name : public_headers
    install_headers('gpumodel' / name + '.h', subdir: 'gpumodel')
  endforeach
endif
