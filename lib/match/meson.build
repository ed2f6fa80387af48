sources += files('comparer.c', 'fitted_evidence.c', 'fitted_noise.c', 'fitted_rates.c',
                 'fitted_trust.c', 'match.c', 'rates.c', 'sketch.c', 'stance.c',
                 'tables.c', 'verifier.c')
kernel_sources += files('evidence_kernel.c', 'growth_kernel.c', 'marks_kernel.c', 'seeds_kernel.c',
                        'sketch_kernel.c')
