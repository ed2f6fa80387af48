sources += files('foreign.c', 'iso2005.c', 'iso2005_view.c', 'reader.c', 'stream.c')
subdir('text')
subdir('writing')
