sources += files('backend.c', 'blocks.c', 'build.c', 'delaunay.c', 'graph.c', 'model.c', 'search.c',
                 'triplets.c')
kernel_sources += files('triangle_kernels.c')
