sources += files(
  'clusters.c', 'cylinder.c', 'kmeans.c', 'postings.c',
  'paper/backend.c', 'paper/search.c',
)
kernel_sources += files('cluster_kernels.c', 'cylinder_kernels.c', 'paper/grade_kernels.c')
