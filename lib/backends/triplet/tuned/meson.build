sources += files('backend.c', 'build.c', 'earlier.c', 'probes.c')
kernel_sources += files('scan_kernel.c', 'triangles_kernel.c')
