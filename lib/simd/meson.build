sources += files('across.c', 'level.c')
