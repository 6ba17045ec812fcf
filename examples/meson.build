executable('embed', 'embed.c', dependencies: gpumodel_dep)
