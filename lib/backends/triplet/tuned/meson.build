sources += files('backend.c', 'build.c', 'probes.c', 'triangles.c')
kernel_sources += files('scan_kernel.c')
