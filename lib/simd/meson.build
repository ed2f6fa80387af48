sources += files('level.c')
