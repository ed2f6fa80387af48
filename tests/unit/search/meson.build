unit_tests += {
  'search_answers': files('gallery.c', 'test_answers.c'),
  'search_faults': files('gallery.c', 'test_faults.c'),
  'search_verifier': files('test_verifier.c'),
  'search_votes': files('test_votes.c'),
}
