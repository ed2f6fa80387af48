sources += files('geometry.c', 'prints.c')
