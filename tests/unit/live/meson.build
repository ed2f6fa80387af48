live_helpers = files('cast.c', 'disk.c', 'fixture.c', 'ledger.c')
foreach name, more : {
  'access': [],
  'compaction': [],
  'control': ['calls.c', 'changes.c'],
  'crashes': ['changes.c', 'crash.c'],
  'memory': ['calls.c', 'changes.c'],
  'model': [],
  'shards': [],
  'stress': [],
}
  unit_tests += {'live_' + name: live_helpers + files('test_' + name + '.c', more)}
endforeach
