sources += files('attributes.c', 'features.c', 'geometry.c', 'list.c', 'stored.c')
