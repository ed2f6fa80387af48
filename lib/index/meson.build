sources += files('centroids.c', 'id_set.c', 'index.c', 'record.c', 'registry.c', 'sample.c',
                 'sections.c', 'segment.c', 'snapshot.c', 'verify.c', 'writer.c')
sources += files('features.c', 'plugin.c')
sources += files('exporter.c')
