sources += files('checksum.c', 'draft.c', 'file.c', 'header.c', 'mapping.c', 'output.c', 'store.c',
                 'verify.c')
