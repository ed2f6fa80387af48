sources += files('batch.c', 'cascade.c', 'plan.c', 'query.c', 'results.c', 'shortlist.c')
