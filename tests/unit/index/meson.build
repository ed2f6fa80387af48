foreach name : ['centroids', 'concurrency', 'damage', 'failure', 'file_format', 'reader',
                'system_calls', 'writer']
  unit_tests += {'index_' + name: files('test_' + name + '.c', 'fixture.c', 'toy.c')}
endforeach
