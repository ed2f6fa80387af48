sources += files('array.c', 'buffer.c', 'context.c', 'control.c', 'error.c', 'fetch.c', 'host.c',
                 'maths.c', 'options.c', 'shared.c', 'sort.c', 'tasks.c', 'workers.c')
