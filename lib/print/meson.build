sources += files('attributes.c', 'features.c', 'geometry.c', 'list.c', 'numbering.c', 'stored.c')
