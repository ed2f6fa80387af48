sources += files('choice.c', 'foreign.c', 'format.c', 'listing.c', 'names.c', 'reader.c', 'stream.c')
subdir('binary')
subdir('text')
subdir('writing')
