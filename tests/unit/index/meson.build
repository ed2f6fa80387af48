foreach name : ['centroids', 'changes', 'compaction', 'concurrency', 'damage', 'failure',
                'file_format', 'reader', 'reuse', 'shards', 'system_calls', 'writer']
  unit_tests += {'index_' + name: files('test_' + name + '.c', 'fixture.c', 'toy.c')}
endforeach
