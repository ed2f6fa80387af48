sources += files('convention.c', 'words.c')
