sources += files('answer.c', 'batch.c', 'calibrate.c', 'calibration.c', 'cascade.c', 'duplicates.c',
                 'finder.c', 'findings.c', 'fusion.c', 'listing.c', 'plan.c', 'query.c', 'results.c', 'selection.c',
                 'session.c', 'subject.c')
