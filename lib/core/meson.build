sources += files('buffer.c', 'context.c', 'error.c', 'host.c', 'maths.c', 'options.c', 'workers.c')
