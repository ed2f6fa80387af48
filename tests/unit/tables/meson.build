foreach name : ['conventions', 'text', 'manifest', 'export']
  unit_tests += {name: files('test_' + name + '.c', 'texts.c')}
endforeach
