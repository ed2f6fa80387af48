sources += files('encoder.c', 'records.c', 'tsv.c')
