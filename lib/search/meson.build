sources += files('batch.c', 'cascade.c', 'query.c', 'results.c', 'shortlist.c')
