sources += files('cells.c', 'columns.c', 'convention.c', 'details.c', 'label.c', 'lines.c',
                 'manifest.c', 'map.c', 'mates.c', 'min.c', 'minutiae.c', 'table.c', 'text.c',
                 'words.c')
