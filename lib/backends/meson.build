sources += files('builtin.c', 'settings.c', 'votes.c')
kernel_sources += files('votes_kernel.c')
subdir('mcc')
subdir('triplet')
