sources += files('builtin.c', 'settings.c')
subdir('mcc')
subdir('triplet')
