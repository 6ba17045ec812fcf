benchmark('advice', executable('bench_advice', 'bench_advice.c', 'rows.c',
                               include_directories: private_include,
                               dependencies: gpumodel_static_dep),
          workdir: meson.project_source_root(), timeout: 600)
