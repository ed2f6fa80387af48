sources += files('cells.c', 'columns.c', 'convention.c', 'details.c', 'ids.c', 'label.c', 'lines.c',
                 'manifest.c', 'map.c', 'min.c', 'minutiae.c', 'table.c', 'text.c', 'words.c')
