triplet_helpers = files('harness.c', 'reference.c')
unit_tests += {
  'triplet_sets': triplet_helpers + files('test_sets.c'),
  'triplet_search': triplet_helpers + files('test_search.c'),
  'triplet_faults': files('harness.c', 'test_faults.c'),
  'triplet_real': files('harness.c', 'test_real.c'),
}
