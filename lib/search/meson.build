sources += files('batch.c', 'query.c', 'results.c', 'shortlist.c')
