if import('fs').size('../index/meson.build') > 0
  sources += files('batch.c', 'query.c', 'results.c', 'shortlist.c')
endif
