sources += files('batch.c', 'bitmap.c', 'centroids.c', 'clash.c', 'compact.c', 'enrol.c',
                 'exporter.c', 'features.c', 'id_set.c', 'index.c', 'job.c', 'join.c', 'lookup.c',
                 'parse.c', 'pin.c', 'plugin.c', 'record.c', 'registry.c', 'remove.c', 'reuse.c',
                 'rewrite.c', 'run.c', 'sections.c', 'segment.c', 'settle.c', 'snapshot.c',
                 'verify.c', 'warm.c', 'writer.c')
