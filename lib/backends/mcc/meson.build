sources += files(
  'clusters.c', 'cylinder.c', 'kmeans.c', 'model.c', 'packing.c', 'postings.c', 'scene.c',
  'paper/backend.c', 'paper/search.c',
  'tuned/backend.c', 'tuned/grid.c', 'tuned/plan.c', 'tuned/search.c',
)
kernel_sources += files(
  'cluster_kernels.c', 'cylinder_kernels.c',
  'paper/grade_kernels.c',
  'tuned/code_kernels.c', 'tuned/scan_kernels.c',
)
