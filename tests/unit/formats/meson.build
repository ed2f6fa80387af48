foreach name : ['iso2005', 'reader']
  unit_tests += {name: files('test_' + name + '.c', 'records.c')}
endforeach
