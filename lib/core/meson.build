sources += files('buffer.c', 'context.c', 'error.c', 'host.c', 'maths.c', 'options.c', 'sort.c',
                 'workers.c')
