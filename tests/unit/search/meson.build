foreach name : ['answers', 'decisions', 'filters', 'markup', 'subjects']
  unit_tests += {'search_' + name: files('gallery.c', 'scene.c', 'test_' + name + '.c')}
endforeach
unit_tests += {
  'search_faults': files('gallery.c', 'test_faults.c'),
  'search_verifier': files('test_verifier.c'),
  'search_votes': files('test_votes.c'),
}
